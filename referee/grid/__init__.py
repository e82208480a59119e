"""TANK! 3.x, the grid edition: its rules, its terminal game and its board reader."""
