"""Dumps nested settings as YAML and loads them again, with the package's pure-Python classes."""

import sys

import yaml

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1
size = 0
for turn in range(22 * SCALE):
    services = {
        f"service-{n}": {
            "image": f"app:{turn}.{n}",
            "ports": [8000 + n, f"{n}:80"],
            "limits": {"cpu": n / 4, "strict": n % 2 == 0, "owner": None},
            "note": "two lines\nof text: #" + "word " * (n % 20),
        }
        for n in range(80)
    }
    text = yaml.safe_dump(services)
    size += len(text) + (yaml.safe_load(text) == services)
print(size)
