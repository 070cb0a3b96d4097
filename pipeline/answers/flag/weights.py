"""What each signal adds to the log-odds that a passage answers. docs/quality.md explains them."""

# Printed by benchmarks/fit_flag.py.
BASE = 0.36
FITTED = {
    "relevance": 0.44,
    "reader": 0.08,
    "reader, on a plain question": 0.17,
    "a plain question": -0.63,
    "the title alone matches": -0.76,
    "a conversational question": 0.47,
    "another language": 0.1,
    "no reader": -0.41,
    "words not in the sentence": -0.89,
    "every word in one sentence": 0.31,
    "and the kind asked for": 0.53,
    "a code is missing": -0.85,
    "the opposite word": -0.66,
}

# Not fitted: each outweighs all that the models can say for a passage.
VETOES = {"another code": -8.0, "another year or number": -6.0, "another sort": -6.0, "not the kind asked for": -6.0}


def contributions(signals: dict[str, float]) -> dict[str, float]:
    weights = FITTED | VETOES
    return {"base rate": BASE} | {name: weights[name] * value for name, value in signals.items() if value}
