import { Modal } from 'flowbite-react';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

function App() {
  const [open, setOpen] = useState(false);
  return (
    <main>
      <button id="open" onClick={() => setOpen(true)}>Terms</button>
      {open && (
        <Modal show onClose={() => setOpen(false)}>
          <Modal.Header>Terms</Modal.Header>
          <Modal.Body>Parcels are insured.</Modal.Body>
        </Modal>
      )}
    </main>
  );
}

createRoot(document.getElementById('root')).render(<App />);
