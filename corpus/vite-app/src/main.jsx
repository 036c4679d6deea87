import "@fontsource/inter/latin-400.css";
import { AnimatePresence, motion } from "motion/react";
import { lazy, Suspense, useState } from "react";
import { createRoot } from "react-dom/client";

const Notes = lazy(() => import("./Notes.jsx"));

function SignIn({ onDone }) {
  async function submit(form) {
    if ((await fetch("/api/sign-in", { method: "POST", body: form.get("password") })).ok) onDone();
  }
  return (
    <form action={submit}>
      <label>Password <input name="password" type="password" /></label>
      <button>Sign in</button>
    </form>
  );
}

function App() {
  const [signedIn, setSignedIn] = useState(false);
  const [route, setRoute] = useState(location.pathname);
  const [helping, setHelping] = useState(false);
  if (!signedIn) return <SignIn onDone={() => setSignedIn(true)} />;
  const go = (path) => {
    history.pushState(null, "", path);
    setRoute(path);
  };
  return (
    <main>
      <button onClick={() => setHelping(!helping)}>Help</button>
      <button onClick={() => go("/app/notes")}>Notes</button>
      <AnimatePresence>
        {helping && (
          <motion.aside initial={{ opacity: 0, y: -12 }} animate={{ opacity: 1, y: 0 }} exit={{ opacity: 0, y: -12 }}>
            Your notes stay on this device.
          </motion.aside>
        )}
      </AnimatePresence>
      <Suspense fallback={<p>Loading</p>}>{route === "/app/notes" && <Notes />}</Suspense>
    </main>
  );
}

createRoot(document.getElementById("root")).render(<App />);
