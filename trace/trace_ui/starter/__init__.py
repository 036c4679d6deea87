"""A first scenario without writing one: from trying the page's controls, or from watching its user."""
