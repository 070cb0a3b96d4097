"""What each signal adds to the log-odds that a passage answers. docs/quality.md explains them."""

# Printed by benchmarks/fit_flag.py.
BASE = 0.50
FITTED = {
    "relevance": 0.39,
    "reader": 0.08,
    "reader, on a plain question": 0.16,
    "a plain question": -0.61,
    "the title alone matches": -0.61,
    "a conversational question": 0.15,
    "another language": 0.75,
    "alike in meaning": 0.54,
    "every term in the sentence": 0.75,
    "a term is missing": -1.12,
    "ahead of the rest": 0.25,
    "the subject is missing": -0.18,
    "no reader": -0.65,
    "words not in the sentence": -0.89,
    "the topic asked for": 1.56,
    "a code is missing": -0.9,
    "the opposite word": -0.64,
}

# Not fitted: each outweighs all that the models can say for a passage.
VETOES = {
    "another code": -8.0,
    "another year or number": -6.0,
    "another name": -6.0,
    "another sort": -6.0,
    "not the kind asked for": -6.0,
}


def contributions(signals: dict[str, float]) -> dict[str, float]:
    weights = FITTED | VETOES
    return {"base rate": BASE} | {name: weights[name] * value for name, value in signals.items() if value}
