"""The search and the paper's algorithm, slow and obvious, in float64, and data to try them on."""

import numpy as np
from scipy.spatial.distance import cdist

TIE = 1e-9


def sample(kind, rows, features, seed=0):
    rng = np.random.default_rng(seed)
    if kind == "normal":
        return rng.normal(size=(rows, features))
    if kind == "grid":  # tenths, so that rounding blurs the ties
        return rng.integers(6, size=(rows, features)) / 10
    if kind == "duplicates":
        return np.random.default_rng(0).normal(size=(40, features))[rng.integers(40, size=rows)]
    if kind == "far clusters":  # float32 cannot tell the rows of a cluster apart
        return rng.normal(size=(rows, features)) + 1e9 * rng.integers(3, size=(rows, 1))
    raise ValueError(kind)


KINDS = ("normal", "grid", "duplicates", "far clusters")


def noisy_labels(rows, classes=3, seed=0):
    """Bands along the first feature, with one label in ten drawn at random."""
    rng = np.random.default_rng(seed)
    labels = rows[:, 0].argsort().argsort() * classes // len(rows)
    return np.where(rng.random(len(rows)) < 0.1, rng.integers(classes, size=len(rows)), labels)


def distances(points, rows):
    """Summed feature by feature, as the library does, so that near ties fall alike."""
    total = np.zeros((len(points), len(rows)))
    for a, b in zip(np.asarray(points, float).T, np.asarray(rows, float).T, strict=True):
        total += (a[:, None] - b) ** 2
    return np.sqrt(total)


def neighbors(rows, queries, k):
    apart = distances(queries, rows)
    indices = apart.argsort(axis=1, kind="stable")[:, :k]
    return np.take_along_axis(apart, indices, axis=1), indices


def order(rows, labels=None, seed=0):
    keys = [*([] if labels is None else [labels]), *rows.T[::-1]]
    return np.random.default_rng(seed).permutation(np.lexsort(keys))


def covers(points, labels, sphere=None, radius="midpoint", recenter=True, seed=0):
    """One by one, class by class. Returns centres, radii, labels and sizes."""
    taken = order(points, labels, seed)
    points, labels = points[taken], labels[taken]

    def around(center, label):
        apart = cdist([center], points)[0]
        enemy = apart[labels != label].min(initial=np.inf)
        held = apart < enemy * (1 - TIE)
        friend = apart[held].max(initial=0)
        radii = {"midpoint": np.hypot(enemy, friend) / 2**0.5, "inner": friend, "outer": enemy}
        return center, radii[radius] if enemy < np.inf else friend, held

    found, covered = [], np.zeros(len(points), bool)
    for start in labels.argsort(kind="stable"):
        if covered[start]:
            continue
        label = labels[start]
        center, reach, held = around(points[start], label)
        if not held.any():
            held = (points == center).all(axis=1)
            label = max(labels[held], key=list(labels[held]).count)
            start, reach = held.argmax(), 0
        while recenter and reach > 0:
            centroid = points[held].mean(axis=0)
            if sphere is not None:
                centroid *= sphere / np.linalg.norm(centroid)
            moved = around(centroid, label)
            if moved[2].sum() <= held.sum() or not moved[2][start]:
                break
            center, reach, held = moved
        covered |= held
        found.append((label, start, center, reach, (labels[held] == label).sum()))
    classes, _, centers, radii, sizes = map(np.array, zip(*sorted(found), strict=True))
    return centers, radii, classes, sizes


def inside(covers, points):
    apart = cdist(points, covers.centers)
    return (apart < covers.radii * (1 - TIE)) | (apart == 0)


def chains(known, known_labels, batch, batch_labels, seed=0):
    """The labels of the batch, with no shortcut for equal rows."""
    taken = np.append(order(known, known_labels, seed), len(known) + order(batch, None, seed))
    rows, labels = np.vstack([known, batch])[taken], np.append(known_labels, batch_labels)[taken]
    for x in np.flatnonzero(labels < 0):
        path = []
        while labels[x] < 0:
            path.append(x)
            apart = cdist([rows[x]], rows)[0]
            apart[path] = np.inf
            x = np.argmax(apart <= apart.min() * (1 + TIE))
        labels[path] = labels[x]
    return labels[taken.argsort()[len(known) :]]


def fire(rows, centers, bandwidth):
    t = cdist(rows, centers) / bandwidth
    return (1 + t) * np.exp(-t)
