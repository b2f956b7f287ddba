"""Draws the Mandelbrot set in text, averaging many samples for each character."""

COLUMNS = 78
ROWS = 30
SAMPLES = 8
LIMIT = 400
SHADES = " .:-=+*#%@"


def escape_time(real: float, imaginary: float) -> int:
    x = y = 0.0
    for step in range(LIMIT):
        if x * x + y * y > 4.0:
            return step
        x, y = x * x - y * y + real, 2.0 * x * y + imaginary
    return LIMIT


def cell_steps(column: int, row: int) -> int:
    steps = 0
    for down in range(SAMPLES):
        imaginary = 2.4 * (row + down / SAMPLES) / ROWS - 1.2
        for across in range(SAMPLES):
            real = 2.8 * (column + across / SAMPLES) / COLUMNS - 2.1
            steps += escape_time(real, imaginary)
    return steps


def shade(steps: int) -> str:
    share = steps / (SAMPLES * SAMPLES * LIMIT)
    return SHADES[int(share**0.5 * (len(SHADES) - 1))]


def main() -> None:
    total = 0
    for row in range(ROWS):
        cells = [cell_steps(column, row) for column in range(COLUMNS)]
        total += sum(cells)
        print("".join([shade(steps) for steps in cells]).rstrip())
    print(total, "steps")


if __name__ == "__main__":
    main()
