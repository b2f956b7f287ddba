"""Building a long HTML table by repeated += on a local string."""

import sys


def render(rows, page):
    html = "<table>\n"
    for row in range(rows):
        html += "<tr class=odd>" if row % 2 else "<tr>"
        for column in range(5):
            html += "<td>"
            html += str((row * 37 + column * page) % 1000)
            html += "</td>"
        html += "</tr>\n"
    return html + "</table>\n"


def main(scale):
    size = sevens = 0
    for page in range(1300):
        html = render(220 * scale, page)
        size += len(html)
        sevens += html.count("7")
    print(size, sevens)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
