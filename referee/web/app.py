"""`referee live`'s routes, put together. docs/live.md says which are promised."""

from fastapi import FastAPI
from starlette.types import ASGIApp

from referee.web.disputes import Disputes
from referee.web.guard import Access, Guard
from referee.web.phones import Phones
from referee.web.routes import table
from referee.web.routes.answers import new_app
from referee.web.routes.games import looking
from referee.web.routes.pages import add_pages, joining
from referee.web.routes.settling import settling
from referee.web.sample_game import sample_game
from referee.web.session import Session


def table_app(session: Session, disputes: Disputes) -> FastAPI:
    """All but the state and the actions, which differ at a desk's table."""
    app = new_app()
    add_pages(app, "index.html")
    app.include_router(looking("/api", lambda _: session.caught_up()))
    app.include_router(looking("/api/sample", lambda _: sample_game()))
    app.include_router(settling(disputes, lambda: session.game.now.record.house_rules))
    return app


def make_app(session: Session, disputes: Disputes, access: Access, phones: Phones | None = None) -> ASGIApp:
    app = table_app(session, disputes)
    app.include_router(joining(access, phones))
    app.include_router(table.owning(session))
    app.include_router(table.playing(session, table.playing_actions(session) | table.owning_actions(session)))
    return Guard(app, access)
