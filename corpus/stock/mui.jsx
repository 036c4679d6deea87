import {
  Accordion, AccordionDetails, AccordionSummary, Button, Dialog, DialogActions, DialogContent, DialogTitle, Drawer,
  Menu, MenuItem, TextField, Tooltip,
} from "@mui/material";
import { useState } from "react";
import { ITEMS, SECTIONS } from "./content.js";
import { mount } from "./page.jsx";

const modal = (Shell, props) => () => {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button onClick={() => setOpen(true)}>Edit</Button>
      <Shell {...props} open={open} onClose={() => setOpen(false)}>
        <DialogTitle>Edit project</DialogTitle>
        <DialogContent><TextField label="Name" variant="standard" /></DialogContent>
        <DialogActions><Button onClick={() => setOpen(false)}>Close</Button></DialogActions>
      </Shell>
    </>
  );
};

mount({
  dialog: modal(Dialog),
  drawer: modal(Drawer, { anchor: "right" }),
  menu() {
    const [anchor, setAnchor] = useState(null);
    const close = () => setAnchor(null);
    return (
      <>
        <Button aria-haspopup="true" aria-expanded={anchor ? "true" : undefined} onClick={(event) => setAnchor(event.currentTarget)}>
          Actions
        </Button>
        <Menu anchorEl={anchor} open={Boolean(anchor)} onClose={close}>
          {ITEMS.map((item) => <MenuItem key={item} onClick={close}>{item}</MenuItem>)}
        </Menu>
      </>
    );
  },
  tooltip: () => <Tooltip describeChild title="Copy a link"><Button>Share</Button></Tooltip>,
  accordion() {
    const [expanded, setExpanded] = useState(null);
    return SECTIONS.map(([title, text]) => (
      <Accordion key={title} expanded={expanded === title} onChange={(_, open) => setExpanded(open ? title : null)}>
        <AccordionSummary id={`${title}-header`} aria-controls={`${title}-content`}>{title}</AccordionSummary>
        <AccordionDetails>{text}</AccordionDetails>
      </Accordion>
    ));
  },
});
