"""Starts the desk, on the port and with the phones that it had last time, so that printed cards go on working."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from referee.io.in_use import folders_under, sole_use_of
from referee.io.rules_file import rules_with
from referee.model.errors import BadRequest
from referee.web.desk.app import desk_app
from referee.web.desk.desk import Desk
from referee.web.game import GivenRules
from referee.web.listener import LEAVING_S
from referee.web.network import USUAL_PORT, listening, port_of
from referee.web.phones import THIS_COMPUTER, Phones, addresses_for
from referee.web.serve import Options, Room, run


@contextmanager
def opened_desk(folder: Path, paper_mm: tuple[float, float] | None, rules: GivenRules) -> Iterator[Desk]:
    with sole_use_of(folder, folders_under(folder)):
        desk = Desk(folder.resolve())
        desk.change_file(paper_mm=paper_mm or desk.file.paper_mm)
        if rules:
            desk.set_rules(rules_with(rules, desk.file.house_rules))
        yield desk


@contextmanager
def running_desk(desk: Desk, port: int, options: Options) -> Iterator[Room]:
    """Phones come in at `port`, or at the next that is free."""
    (keys := desk.keys).note(port=port)
    phones = Phones(keys.access, port, options.address, lambda at: keys.note(phones_at=at))
    phones.app = desk_app(desk, phones)
    try:
        if options.lan:
            phones.switch(True)
        elif keys.stored.phones_at:
            phones.switch_on_again(keys.stored.phones_at)
    except BadRequest as error:  # away from the school's network, the games can still be checked
        print(f"Phones are off. {error}", file=sys.stderr)
    workers = [threading.Thread(target=work, daemon=True) for work in (desk.resume, desk.library.keep_up)]
    for worker in workers:
        worker.start()
    try:
        yield Room(phones.app, desk.close)
    finally:
        desk.close()
        phones.close()
        for worker in workers:
            worker.join(LEAVING_S)


def serve_desk(folder: Path, paper_mm: tuple[float, float] | None, rules: GivenRules, options: Options) -> None:
    if options.lan or options.address:
        addresses_for(options.address)
    with (
        opened_desk(folder, paper_mm, rules) as desk,
        listening(THIS_COMPUTER, options.port, desk.keys.stored.port or USUAL_PORT) as listener,
        running_desk(desk, port_of(listener), options) as room,
    ):
        url = f"http://{THIS_COMPUTER}:{port_of(listener)}/"
        print(f"The desk is at {url}\nIts games are kept in {desk.folder}. Stop with Ctrl-C.")
        run(room.app, listener, url if options.browser else None, room.close)
