import { Tooltip } from "bootstrap";
import "bootstrap/dist/css/bootstrap.css";
import { ITEMS, SECTIONS } from "./content.js";
import "./page.css";

const form = (kind) => `
  <div class="${kind}-header"><h2 class="${kind}-title fs-5" id="title">Edit project</h2></div>
  <div class="${kind}-body">
    <input class="form-control mb-3" aria-label="Name">
    <button class="btn btn-secondary" data-bs-dismiss="${kind}">Close</button>
  </div>`;

const section = ([title, text]) => `
  <div class="accordion-item">
    <h2 class="accordion-header">
      <button class="accordion-button collapsed" data-bs-toggle="collapse" data-bs-target="#${title}"
        aria-expanded="false" aria-controls="${title}">${title}</button>
    </h2>
    <div id="${title}" class="accordion-collapse collapse" data-bs-parent="#sections">
      <div class="accordion-body">${text}</div>
    </div>
  </div>`;

const components = {
  dialog: `
    <button class="btn btn-primary" data-bs-toggle="modal" data-bs-target="#edit">Edit</button>
    <div class="modal fade" id="edit" tabindex="-1" aria-labelledby="title" aria-hidden="true">
      <div class="modal-dialog"><div class="modal-content">${form("modal")}</div></div>
    </div>`,
  drawer: `
    <button class="btn btn-primary" data-bs-toggle="offcanvas" data-bs-target="#edit" aria-controls="edit">Edit</button>
    <div class="offcanvas offcanvas-end" id="edit" tabindex="-1" aria-labelledby="title">${form("offcanvas")}</div>`,
  menu: `
    <div class="dropdown">
      <button class="btn btn-secondary dropdown-toggle" data-bs-toggle="dropdown" aria-expanded="false">Actions</button>
      <ul class="dropdown-menu">${ITEMS.map((item) => `<li><button class="dropdown-item">${item}</button></li>`).join("")}</ul>
    </div>`,
  tooltip: `<button class="btn btn-secondary" data-bs-toggle="tooltip" data-bs-title="Copy a link">Share</button>`,
  accordion: `<div class="accordion" id="sections">${SECTIONS.map(section).join("")}</div>`,
};

document.getElementById("root").innerHTML = `
  <main><h1>Project</h1><p>Settings and actions for this project.</p>${components[document.body.dataset.component]}</main>`;
for (const element of document.querySelectorAll("[data-bs-toggle=tooltip]")) new Tooltip(element);
