import { Accordion, Dialog, DropdownMenu, Tooltip } from "radix-ui";
import { ITEMS, SECTIONS } from "./content.js";
import { mount } from "./page.jsx";
import "./unstyled.css";
import "./radix.css";

const modal = (shape) => () => (
  <Dialog.Root>
    <Dialog.Trigger>Edit</Dialog.Trigger>
    <Dialog.Portal>
      <Dialog.Overlay className="backdrop" />
      <Dialog.Content className={`card ${shape}`}>
        <Dialog.Title>Edit project</Dialog.Title>
        <Dialog.Description>The name is shown to every member.</Dialog.Description>
        <input aria-label="Name" />
        <Dialog.Close>Close</Dialog.Close>
      </Dialog.Content>
    </Dialog.Portal>
  </Dialog.Root>
);

mount({
  dialog: modal("dialog"),
  drawer: modal("drawer"),
  menu: () => (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger>Actions</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="card" sideOffset={4}>
          {ITEMS.map((item) => (
            <DropdownMenu.Item key={item} className="item">{item}</DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  ),
  tooltip: () => (
    <Tooltip.Provider>
      <Tooltip.Root>
        <Tooltip.Trigger>Share</Tooltip.Trigger>
        <Tooltip.Portal>
          <Tooltip.Content className="card" sideOffset={4}>Copy a link</Tooltip.Content>
        </Tooltip.Portal>
      </Tooltip.Root>
    </Tooltip.Provider>
  ),
  accordion: () => (
    <Accordion.Root type="single" collapsible>
      {SECTIONS.map(([title, text]) => (
        <Accordion.Item key={title} value={title}>
          <Accordion.Header>
            <Accordion.Trigger className="header">{title}</Accordion.Trigger>
          </Accordion.Header>
          <Accordion.Content className="section"><p>{text}</p></Accordion.Content>
        </Accordion.Item>
      ))}
    </Accordion.Root>
  ),
});
