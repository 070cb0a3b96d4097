"""What each signal adds to the log-odds that a passage answers. docs/quality.md explains them."""

# Printed by benchmarks/fit_flag.py.
BASE = 0.27
FITTED = {
    "relevance": 0.45,
    "reader": 0.09,
    "reader, on a plain question": 0.17,
    "a plain question": -0.63,
    "the title alone matches": -0.77,
    "a conversational question": 0.48,
    "another language": 0.23,
    "no reader": -0.29,
    "words not in the sentence": -0.73,
    "every word in one sentence": 0.44,
    "a code is missing": -0.84,
    "the opposite word": -0.67,
}

# Not fitted: each outweighs all that the models can say for a passage.
VETOES = {"another code": -8.0, "another sort": -6.0, "not the kind asked for": -6.0}


def contributions(signals: dict[str, float]) -> dict[str, float]:
    weights = FITTED | VETOES
    return {"base rate": BASE} | {name: weights[name] * value for name, value in signals.items() if value}
