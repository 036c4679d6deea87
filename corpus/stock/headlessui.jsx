import * as UI from "@headlessui/react";
import { useState } from "react";
import { ITEMS, SECTIONS } from "./content.js";
import { mount } from "./page.jsx";
import "./unstyled.css";
import "./headlessui.css";

const modal = (shape) => () => {
  const [open, setOpen] = useState(false);
  return (
    <>
      <UI.Button onClick={() => setOpen(true)}>Edit</UI.Button>
      <UI.Dialog className="layer" open={open} onClose={setOpen}>
        <UI.DialogBackdrop transition className="backdrop" />
        <UI.DialogPanel transition className={`card ${shape}`}>
          <UI.DialogTitle>Edit project</UI.DialogTitle>
          <UI.Input aria-label="Name" />
          <UI.CloseButton>Close</UI.CloseButton>
        </UI.DialogPanel>
      </UI.Dialog>
    </>
  );
};

mount({
  dialog: modal("dialog"),
  drawer: modal("drawer"),
  menu: () => (
    <UI.Menu>
      <UI.MenuButton>Actions</UI.MenuButton>
      <UI.MenuItems transition anchor={{ to: "bottom start", gap: 4 }} className="card">
        {ITEMS.map((item) => (
          <UI.MenuItem key={item} as="button" className="item">{item}</UI.MenuItem>
        ))}
      </UI.MenuItems>
    </UI.Menu>
  ),
  // Headless UI has no tooltip. This is its nearest kin.
  popover: () => (
    <UI.Popover>
      <UI.PopoverButton>Share</UI.PopoverButton>
      <UI.PopoverPanel transition anchor={{ to: "bottom", gap: 4 }} className="card">
        <a href="#link">Copy a link</a>
      </UI.PopoverPanel>
    </UI.Popover>
  ),
  accordion: () =>
    SECTIONS.map(([title, text]) => (
      <UI.Disclosure key={title} as="div">
        <UI.DisclosureButton className="header">{title}</UI.DisclosureButton>
        <UI.DisclosurePanel transition className="section"><p>{text}</p></UI.DisclosurePanel>
      </UI.Disclosure>
    )),
});
