"""All that one stroke meets, or comes near, on its way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from referee.model.doubts import Doubt, Why
from referee.model.house_rules import HouseRules
from referee.model.play import UnsureCircle
from referee.model.record import TargetKind, Verdict
from referee.model.shapes import Outline, Rock, Stroke
from referee.rules.contact import Alternative, Contact, rock_contact, tank_contact
from referee.rules.position import Position, Tank

NEAR_MISS_MM = 3.0  # nearer than this, a miss is worth showing


@dataclass(frozen=True, eq=False)
class Meeting:
    """A contact with something that has a name."""

    target: str
    kind: TargetKind
    contact: Contact


def _doubted(contact: Contact, result: Verdict, doubt: Doubt) -> Contact:
    """The contact, with one more way that it could have gone."""
    alternative = Alternative(result, contact.nearest.margin_mm, contact.nearest.error_mm, doubt)
    return replace(contact, alternatives=(*contact.alternatives, alternative))


def _discounted(contact: Contact, doubt: Doubt) -> Contact:
    """The contact with something that is probably, but not certainly, no target."""
    touches = [contact.result, *(other.result for other in contact.alternatives if other.plausible)]
    alternatives = [replace(contact.nearest, result=touch, doubt=doubt) for touch in touches if touch != "missed"]
    return replace(contact, result="missed", alternatives=tuple(alternatives) or contact.alternatives)


def _meet_rock(stroke: Stroke, rock: Rock, rules: HouseRules) -> Contact:
    contact = rock_contact(stroke, rock, rules)
    is_unsure = rock.may_be_a_stain and contact.result != "missed"
    return _doubted(contact, "missed", Doubt(Why.MAY_BE_NO_ROCK)) if is_unsure else contact


def _meet_wreck(stroke: Stroke, wreck: Tank, doubt: Doubt | None, rules: HouseRules) -> Contact | None:
    """A wreck stops nothing, unless the house says so."""
    if rules.wrecks_block:
        blocking, touch = rock_contact(stroke, wreck.circle, rules), tank_contact(stroke, wreck.circle, rules).result
        return _doubted(blocking, touch, doubt) if doubt and touch != "missed" else blocking
    return _discounted(tank_contact(stroke, wreck.circle, rules), doubt) if doubt else None


def _meet_tank(stroke: Stroke, tank: Tank, doubt: Doubt | None, rules: HouseRules) -> Contact:
    if tank.state == "disabled" and rules.second_graze_destroys:
        rules = structs.replace(rules, any_touch_destroys=True)
    contact = tank_contact(stroke, tank.circle, rules)
    if not tank.redrawn and (contact.result != "missed" or contact.distance_mm < NEAR_MISS_MM):
        touch: Verdict = "destroyed" if rules.any_touch_destroys else "disabled"
        return _doubted(contact, touch if contact.result == "missed" else "missed", Doubt(Why.NOT_REDRAWN, tank.id))
    return _doubted(contact, "missed", doubt) if doubt and contact.result != "missed" else contact


def _reach_mm(stroke: Stroke, targets: Sequence[Outline]) -> float:
    """Nothing further from the stroke can bear on the call, or be its nearest miss."""
    nearest = min((float(target.area.distance(stroke.rough_line)) for target in targets), default=np.inf)
    tail = stroke.ends[1]
    return np.inf if tail.cut_off else max(nearest, tail.hidden_mm, tail.faded_mm) + 2 * NEAR_MISS_MM


def meetings_of(
    stroke: Stroke, shooter: Tank | None, unsure: Sequence[UnsureCircle], position: Position, rules: HouseRules
) -> Iterator[Meeting]:
    """A stroke acts on friend and foe, but never on the tank that fired. Vacated circles stop nothing."""
    side, doubts = shooter and shooter.side, {found.circle: found.doubt for found in unsure}
    reach_mm = _reach_mm(stroke, [tank.circle for tank in position.standing if tank.side != side])
    for name, rock in position.rocks.items():
        if rock.area.dwithin(stroke.rough_line, reach_mm):
            yield Meeting(name, "rock", _meet_rock(stroke, rock, rules))
    for tank in position.tanks.values():
        doubt = doubts.pop(tank.circle, Doubt(Why.EARLIER_CALL, tank.id) if tank.may_be_wrecked_or_not else None)
        is_spared = tank.side == side and not rules.friendly_fire
        if (shooter and tank.id == shooter.id) or not tank.circle.area.dwithin(stroke.rough_line, reach_mm):
            continue
        if tank.state != "destroyed" and not is_spared:
            yield Meeting(tank.id, "tank", _meet_tank(stroke, tank, doubt, rules))
        elif tank.state == "destroyed" and (contact := _meet_wreck(stroke, tank, None if is_spared else doubt, rules)):
            yield Meeting(tank.id, "wreck", contact)
    for circle in position.vacated if rules.vacated_block else ():
        contact = rock_contact(stroke, circle, rules)
        is_unsure = circle in doubts and contact.result != "missed"
        yield Meeting("", "vacated", _doubted(contact, "missed", doubts.pop(circle)) if is_unsure else contact)
    for circle, doubt in doubts.items():
        yield Meeting(doubt.about or "", "circle", _discounted(tank_contact(stroke, circle, rules), doubt))
