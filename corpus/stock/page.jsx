import { createRoot } from "react-dom/client";
import "./page.css";

export function mount(components) {
  const Component = components[document.body.dataset.component];
  createRoot(document.getElementById("root")).render(
    <main>
      <h1>Project</h1>
      <p>Settings and actions for this project.</p>
      <Component />
    </main>,
  );
}
