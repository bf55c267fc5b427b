"""Write the synthetic example files beside this script."""

import csv
import json
from pathlib import Path
from random import Random

ANIMALS = ["cat", "dog", "fox", "owl"]
# The probabilities of an independent error, and of choosing the decoy if the case has one.
CLASSIFIERS = {
    "forest": (0.06, 0.85),
    "boosting": (0.05, 0.80),
    "linear": (0.24, 0.25),
    "neighbours": (0.22, 0.45),
    "bayes": (0.42, 0.60),
}
# The probabilities of an outlier and of choosing the decoy, and the noise in pixels.
DETECTORS = {
    "edges": (0.15, 0.5, 4),
    "circles": (0.25, 0.2, 5),
    "template": (0.10, 0.7, 3),
    "blobs": (0.45, 0.8, 8),
    "network": (0.12, 0.3, 3),
    "contrast": (0.35, 0.9, 6),
}
# The probabilities of an error, of position bias if the case favours it, and of a tie.
JUDGES = {
    "large": (0.12, 0.1, 0.06),
    "medium": (0.15, 0.8, 0.02),
    "small": (0.25, 0.9, 0),
    "tuned": (0.10, 0.7, 0),
}


def generate_label_rows(random):
    yield ["case", "truth", *CLASSIFIERS]
    for case in range(1, 301):
        truth, decoy = random.sample(ANIMALS, 2)
        has_decoy = random.random() < 0.18
        labels = []
        for error_rate, decoy_rate in CLASSIFIERS.values():
            if has_decoy and random.random() < decoy_rate:
                labels.append(decoy)
            elif random.random() < error_rate:
                labels.append(random.choice([animal for animal in ANIMALS if animal != truth]))
            else:
                labels.append(truth)
        yield [case, truth, *labels]


def generate_point_rows(random):
    def draw_point():
        return random.randrange(640), random.randrange(480)

    yield ["case", "group", "voter", "x", "y"]
    for video in range(1, 26):
        difficulty = random.choice([0, 0, 0.1, 0.7])
        for frame in range(1, 9):
            case = [f"v{video:02}/{frame}", f"v{video:02}"]
            truth = draw_point()
            decoy = draw_point()
            has_decoy = random.random() < difficulty
            yield [*case, "truth", *truth]
            for name, (outlier_rate, decoy_rate, noise) in DETECTORS.items():
                target = draw_point() if random.random() < outlier_rate else truth
                target = decoy if has_decoy and random.random() < decoy_rate else target
                if random.random() > 0.02:
                    yield [*case, name, *(round(random.gauss(axis, noise), 1) for axis in target)]


def generate_judgments(random, ids):
    for case in ids:
        truth, other = random.sample("AB", 2)
        favours_first = random.random() < 0.5
        votes = {}
        for name, (error_rate, bias_rate, tie_rate) in JUDGES.items():
            vote = other if random.random() < error_rate else truth
            vote = "A" if favours_first and random.random() < bias_rate else vote
            votes[name] = "tie" if random.random() < tie_rate else vote
        yield {"id": f"q{case}", "judges": votes, "gold": truth}


def generate_sample_rows(random):
    yield ["question", "truth", *(f"sample{n}" for n in range(1, 21))]
    for case in range(1, 121):
        answers = random.sample(range(100), 4)
        accuracy = random.choice([0.05, 0.6, 0.9, 0.97, 0.97])
        probabilities = [accuracy, *((1 - accuracy) * proportion for proportion in (0.5, 0.3, 0.2))]
        yield [case, answers[0], *random.choices(answers, probabilities, k=20)]


def write_examples(output_directory):
    tables = {
        "labels.csv": generate_label_rows,
        "points.csv": generate_point_rows,
        "samples.csv": generate_sample_rows,
    }
    for name, rows in tables.items():
        with open(output_directory / name, "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows(Random(0)))
    labelled = generate_judgments(Random(0), range(1, 601))
    new = (
        {"id": record["id"], "judges": record["judges"]}
        for record in generate_judgments(Random(1), range(601, 801))
    )
    for name, records in ("judges.jsonl", labelled), ("new-judgments.jsonl", new):
        (output_directory / name).write_text(
            "".join(json.dumps(record) + "\n" for record in records), newline="\n"
        )


if __name__ == "__main__":
    write_examples(Path(__file__).parent)
