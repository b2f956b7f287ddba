"""Compiles templates with inheritance, macros and filters, and renders them with escaping."""

import hashlib
import sys

from jinja2 import DictLoader, Environment

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1

TEMPLATES = {
    "base": "<title>{% block title %}{% endblock %}</title><main>{% block body %}{% endblock %}</main>",
    "page": """{% extends "base" %}{% block title %}{{ title | title }}{% endblock %}
{% block body %}{% macro cell(value, kind="text") %}<td class="{{ kind }}">{{ value }}</td>{% endmacro %}
{% for team, members in people | groupby("team") %}<h2>{{ team }}</h2><table>
{% for person in members if person.age > 20 %}<tr class="{{ loop.cycle('odd', 'even') }}">
{{ cell(person.name | upper) }}{{ cell("%.1f" | format(person.age / 3), kind="number") }}
{{ cell(person.tags | join(", ") | truncate(20)) }}</tr>{% endfor %}</table>{% endfor %}{% endblock %}""",
}
people = [
    {"name": f"<person {n}>", "age": 15 + n * 7 % 50, "team": f"team {n % 9}", "tags": ["a&b", str(n)] * (n % 4)}
    for n in range(200)
]
digest = hashlib.sha256()
for _ in range(30 * SCALE):
    page = Environment(loader=DictLoader(TEMPLATES), autoescape=True).get_template("page")
    for turn in range(10):
        digest.update(page.render(title=f"report {turn}", people=people).encode())
print(digest.hexdigest())
