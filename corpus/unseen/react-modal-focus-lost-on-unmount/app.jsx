import { useState } from 'react';
import { render } from 'react-dom';
import Modal from 'react-modal';

Modal.setAppElement('#root');

function App() {
  const [open, setOpen] = useState(false);
  return (
    <main>
      <button id="open" onClick={() => setOpen(true)}>Shortcuts</button>
      {open && (
        <Modal isOpen contentLabel="Shortcuts" onRequestClose={() => setOpen(false)}>
          <p>Press N for a new note.</p>
          <button onClick={() => setOpen(false)}>Close</button>
        </Modal>
      )}
    </main>
  );
}

render(<App />, document.getElementById('root'));
