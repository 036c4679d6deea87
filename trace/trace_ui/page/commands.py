"""What Python may ask of the page's scripts. A test checks this list against the bundles."""

from typing import Literal

RealmCommand = Literal["advance", "beginInput", "catchUp", "conclude", "keepUp", "status"]
"""Documents and workers answer these."""

ServiceWorkerCommand = Literal["awaitActivation", "keepsWaiting", "waiting"]
"""Only service workers answer these."""

FrameCommand = Literal["addAnimatedImage", "endFrame", "frameBegun", "realFrames", "size"]
MeasureCommand = Literal["define", "hostFor", "iframe", "invalidSelectors", "listLayout", "matches", "ownFocus"]
InputCommand = Literal[
    "aim", "dragging", "focusAimed", "focusedField", "isExcluded", "landing", "raiseGuard", "tapDone", "wheelPoint"
]
FieldCommand = Literal["aimAtFileInput", "aimed", "beginFill", "beginPaste", "beginSelect", "whyNoFill", "whyNoSelect"]
WaitCommand = Literal["coverOf", "holds"]
ExploreCommand = Literal[
    "describeControl",
    "findPanel",
    "findsAimed",
    "isHome",
    "listControls",
    "listFresh",
    "listRevealed",
    "listSketches",
    "look",
    "mark",
    "markHome",
    "nameTarget",
    "quietPoint",
    "refusesKey",
    "renamedTargets",
    "surroundings",
    "tabMarker",
    "whereabouts",
]

Command = RealmCommand | FrameCommand | MeasureCommand | InputCommand | FieldCommand | WaitCommand | ExploreCommand
