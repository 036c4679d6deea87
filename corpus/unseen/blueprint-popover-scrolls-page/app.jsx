import '@blueprintjs/core/lib/css/blueprint.css';
import '@blueprintjs/popover2/lib/css/blueprint-popover2.css';
import { Button } from '@blueprintjs/core';
import { Popover2 } from '@blueprintjs/popover2';
import { render } from 'react-dom';

render(
  <main>
    <h1>Report</h1>
    <Popover2 content={<div className="card">Figures are rounded.</div>} placement="bottom">
      <Button id="open">About these figures</Button>
    </Popover2>
  </main>,
  document.getElementById('root'),
);
