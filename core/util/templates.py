"""Filling in the Jinja templates in `resources/`."""

from rubricator.resources import RESOURCES


def render(name: str, **values: object) -> str:
    """In an HTML template, every value is escaped."""
    import jinja2  # late, since few commands need it

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["number"] = "{:,.0f}".format
    return environment.get_template(name).render(values)
