import "@fontsource/inter/latin-700.css";
import { motion } from "motion/react";
import { useEffect, useState } from "react";

export default function Notes() {
  const [notes, setNotes] = useState([]);
  useEffect(() => {
    fetch("/api/notes").then(async (response) => response.ok && setNotes(await response.json()));
  }, []);
  return (
    <section>
      <h2>Notes</h2>
      {notes.map((note, index) => (
        <motion.p key={note} data-testid="note" initial={{ x: 40 }} animate={{ x: 0 }} transition={{ delay: index * 0.04, duration: 0.2 }}>
          {note}
        </motion.p>
      ))}
    </section>
  );
}
