"""The house's own limits on the size of a tank, over what the marks look like."""

from dataclasses import replace

from referee.model.house_rules import HouseRules
from referee.model.shapes import Circle, Marks, Rock


def with_tank_sizes(marks: Marks, rules: HouseRules) -> Marks:
    circles, rocks = marks.circles, marks.rocks
    if largest := rules.max_tank_mm:
        small = [Circle(r.id, r.points_mm, r.errors_mm, r.style, r.colour) for r in rocks if r.diameter_mm <= largest]
        large = [Rock(c.id, c.points_mm, c.errors_mm) for c in circles if c.diameter_mm > largest]
        circles = (*(circle for circle in circles if circle.diameter_mm <= largest), *small)
        rocks = (*(rock for rock in rocks if rock.diameter_mm > largest), *large)
    if smallest := rules.min_tank_mm:
        circles = tuple(circle for circle in circles if circle.diameter_mm >= smallest)
    return replace(marks, circles=circles, rocks=rocks)
