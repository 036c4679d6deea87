<?xml version='1.0' encoding='utf-8'?>
<testsuites name="Trace" tests="6" failures="1" errors="0" skipped="0">
  <testsuite name="open" tests="3" failures="1" errors="0" skipped="0">
    <testcase classname="open" name="1. geometry-fits (panel): panel rests inside the viewport">
      <failure message="panel rested 16 px past the right edge at 167 ms (allowed 2 px)">panel rested 16 px past the right edge at 167 ms (allowed 2 px), after click trigger at 0 ms
Reproduce: trace run scenarios/open.scenario.json --baseline good --candidate bad</failure>
    </testcase>
    <testcase classname="open" name="2. latest-request-wins (panel): panel ends in the state last requested" />
    <testcase classname="open" name="session" />
    <system-out>bad breaks geometry-fits (panel), which good holds: panel rested 16 px past the right edge at 167 ms (allowed 2 px).
After click trigger (0.05-0.35 s), panel sits 120 px to the right.</system-out>
  </testsuite>
  <testsuite name="resize" tests="3" failures="0" errors="0" skipped="0">
    <testcase classname="resize" name="1. geometry-fits (panel): panel rests inside the viewport" />
    <testcase classname="resize" name="2. focus-valid: Focus is never on a hidden, inert, disabled or removed element" />
    <testcase classname="resize" name="session" />
    <system-out>bad holds both requirements.
After press Enter (0.1-0.9 s), panel sits 120 px to the right.</system-out>
  </testsuite>
</testsuites>
