"""TANK! 3.x in the browser: on the screen, and refereed on paper."""
