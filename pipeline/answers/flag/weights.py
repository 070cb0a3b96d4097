"""What each signal adds to the log-odds that a passage answers. docs/quality.md explains them."""

# Printed by benchmarks/fit_flag.py.
BASE = 0.39
FITTED = {
    "relevance": 0.44,
    "reader": 0.08,
    "reader, on a plain question": 0.17,
    "a plain question": -0.68,
    "the title alone matches": -0.76,
    "a conversational question": 0.31,
    "another language": 0.09,
    "no reader": -0.45,
    "words not in the sentence": -0.86,
    "the topic asked for": 1.75,
    "every word in one sentence": 0.32,
    "and the kind asked for": 0.3,
    "a code is missing": -0.86,
    "the opposite word": -0.66,
}

# Not fitted: each outweighs all that the models can say for a passage.
VETOES = {"another code": -8.0, "another year or number": -6.0, "another sort": -6.0, "not the kind asked for": -6.0}


def contributions(signals: dict[str, float]) -> dict[str, float]:
    weights = FITTED | VETOES
    return {"base rate": BASE} | {name: weights[name] * value for name, value in signals.items() if value}
