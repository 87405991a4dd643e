"""The web pages."""

from starlette.routing import BaseRoute

routes: list[BaseRoute] = []
