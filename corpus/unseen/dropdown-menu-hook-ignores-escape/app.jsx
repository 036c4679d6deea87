import useDropdownMenu from 'react-accessible-dropdown-menu-hook';
import { render } from 'react-dom';

function App() {
  const { buttonProps, itemProps, isOpen } = useDropdownMenu(2);
  return (
    <main>
      <button id="open" {...buttonProps}>Sort</button>
      <div role="menu" className={isOpen ? 'visible' : ''}>
        <a {...itemProps[0]}>By name</a>
        <a {...itemProps[1]}>By date</a>
      </div>
    </main>
  );
}

render(<App />, document.getElementById('root'));
