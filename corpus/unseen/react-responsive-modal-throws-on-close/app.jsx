import 'react-responsive-modal/styles.css';
import { useState } from 'react';
import { render } from 'react-dom';
import { Modal } from 'react-responsive-modal';

function App() {
  const [open, setOpen] = useState(false);
  return (
    <main>
      <button id="open" onClick={() => setOpen(true)}>Size guide</button>
      <Modal open={open} onClose={() => setOpen(false)} center>
        <h2>Size guide</h2>
        <p>Measure around the chest, under the arms.</p>
      </Modal>
    </main>
  );
}

render(<App />, document.getElementById('root'));
