"""What each signal adds to the log-odds that a passage answers. docs/quality.md explains them."""

# Printed by benchmarks/fit_flag.py.
BASE = 0.2
FITTED = {
    "relevance": 0.42,
    "reader": 0.09,
    "reader, on a plain question": 0.15,
    "a plain question": -0.7,
    "no reader": -0.2,
    "words not in the sentence": -0.7,
    "every word in one sentence": 0.5,
    "a code is missing": -1.0,
    "the opposite word": -0.5,
}

# Not fitted: each outweighs all that the models can say for a passage.
VETOES = {"another code": -8.0, "another sort": -6.0, "not the kind asked for": -6.0}


def contributions(signals: dict[str, float]) -> dict[str, float]:
    weights = FITTED | VETOES
    return {"base rate": BASE} | {name: weights[name] * value for name, value in signals.items() if value}
