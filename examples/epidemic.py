"""Whom should a few doses go to? An epidemic among households, schools and contacts by age.

python examples/epidemic.py

The people and the contact matrix are made up. Like a survey's, the matrix is not quite reciprocal,
so a notice says that it was balanced.
"""

import numpy as np

import graphdial as gd

HOUSEHOLDS, SCHOOLS, RUNS = 4000, 8, 20
DOSES = 0.12
"""The share of the people who can be immunised."""
TRANSMISSIBILITY = {"home": 0.3, "school": 0.1, "community": 0.1}
CHILD, ADULT, OLD = BANDS = "0-17", "18-64", "65+"
CONTACTS = {
    CHILD: {CHILD: 3.0, ADULT: 2.5, OLD: 0.4},
    ADULT: {CHILD: 1.0, ADULT: 8.0, OLD: 1.0},
    OLD: {CHILD: 0.4, ADULT: 3.0, OLD: 2.0},
}
"""The mean contacts, outside home and school, that a row's member has among a column's."""

rng = np.random.default_rng(1)


def population():
    """Return a table of people: a household has one or two heads, and perhaps children."""
    rows = []
    for household in range(HOUSEHOLDS):
        head, school = rng.integers(22, 85), f"school {rng.integers(SCHOOLS)}"
        children = rng.integers(18, size=rng.poisson(1.2 * (head < 52)))
        for age in [head] * rng.integers(1, 3) + list(children):
            rows.append((age, household, school if 5 <= age < 18 else ""))
    return dict(
        zip(("age", "household", "school"), map(np.array, zip(*rows, strict=True)), strict=True)
    )


def outbreak(contacts, immune):
    """Return each person's chance of being infected, given one first case chosen at random.

    With a fixed infectious period, an SIR outbreak is the first case's component among the edges
    that would transmit.
    """
    escape = np.prod([1 - p * contacts.layers[name] for name, p in TRANSMISSIBILITY.items()], 0)
    is_open, chances = ~immune[contacts.edges].any(axis=1), np.zeros(contacts.n)
    for _ in range(RUNS):
        transmitting = contacts.edges[is_open & (rng.random(contacts.m) > escape)]
        component = gd.components(gd.Graph(contacts.n, transmitting))
        chances += ~immune * np.bincount(component)[component] / contacts.n / RUNS
    return chances


people = population()
requests = {
    "home": {"within": "household", "cliques": True},
    "school": {"within": "school", "mean_degree": 16, "clustering": 0.4},
    "community": {"mixing_matrix": {"age": CONTACTS}, "exponent": 3.5, "clustering": 0.2},
}
layers = {name: gd.dial(attributes=people, **x).sample(rng=rng) for name, x in requests.items()}
contacts = gd.union(**layers)

age, lots = people["age"], rng.random(contacts.n)
band = np.digitize(age, [18, 65])
priorities = {
    "at random": lots,
    "oldest": age + lots,
    "pupils": (people["school"] != "") + lots,
    "best connected": contacts.degrees + lots,
}
immunised = {"nobody": np.zeros(contacts.n, bool)}
immunised |= {name: x > np.quantile(x, 1 - DOSES) for name, x in priorities.items()}

print("immunised       infected" + "".join(f"{name:>8}" for name in BANDS))
for name, immune in immunised.items():
    chances = outbreak(contacts, immune)
    by_band = np.bincount(band, chances) / np.bincount(band)
    print(f"{name:16}" + "".join(f"{share:8.3f}" for share in (chances.mean(), *by_band)))
