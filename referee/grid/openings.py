"""The boards that a game on the screen can start from. Each is the same for both sides."""

from referee.grid.board import OPENING, Board

OPENINGS = {
    "Classic": OPENING,
    "Small": Board.of(".XXXX. ...... ...... ...... ...... .OOOO."),
    "Craters": Board.of(".XXXXXX. ........ .**...*. ....*... ...*.... .*...**. ........ .OOOOOO."),
    "Corners": Board.of("XXX..... XX...... X....*.. ....*... ...*.... ..*....O ......OO .....OOO"),
    "Big": Board((".XXXXXXXX.", *[".........."] * 8, ".OOOOOOOO.")),
}
