import 'bootstrap/dist/css/bootstrap.css';
import { Component, createElement as h } from 'react';
import { render } from 'react-dom';
import { Button, Modal, ModalBody, ModalHeader } from 'reactstrap';

class App extends Component {
  state = { open: false };
  toggle = () => this.setState({ open: !this.state.open });
  render() {
    return h('main', null,
      h(Button, { id: 'open', onClick: this.toggle }, 'Returns'),
      h(Modal, { isOpen: this.state.open, toggle: this.toggle },
        h(ModalHeader, { toggle: this.toggle }, 'Returns'),
        h(ModalBody, null, 'Within thirty days.')));
  }
}

render(h(App), document.getElementById('root'));
