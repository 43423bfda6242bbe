"""Train one small model on generated wearable data under three splits, and score the ladder. Needs scikit-learn."""

import contextlib
import tempfile

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import groupaudit

SITES = 10
USERS_PER_SITE = 4
USERS = SITES * USERS_PER_SITE
SESSIONS_PER_USER = 5
WINDOWS_PER_SESSION = 30
ACTIVITIES = 4
FEATURES = 8

rng = np.random.default_rng(0)
session = np.repeat(np.arange(USERS * SESSIONS_PER_USER), WINDOWS_PER_SESSION)
user = session // SESSIONS_PER_USER
site = user // USERS_PER_SITE
activity = rng.integers(ACTIVITIES, size=len(session))

# Each site and each user performs the activities in a way of their own, which a model can learn but cannot carry over
# to strangers.
common_way = rng.normal(size=(ACTIVITIES, FEATURES))[activity]
way_of_site = rng.normal(size=(SITES, ACTIVITIES, FEATURES))[site, activity]
way_of_user = rng.normal(size=(USERS, ACTIVITIES, FEATURES))[user, activity]
noise = rng.normal(size=(len(session), FEATURES))
features = 0.7 * (common_way + way_of_site + way_of_user) + 0.8 * noise
table = pd.DataFrame({"id": np.arange(len(session)), "session": session, "user": user, "site": site, "label": activity})

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    files = []
    for key in ("session", "user", "site"):
        fold = groupaudit.split(table, key=key, folds=5).side
        guess = cross_val_predict(KNeighborsClassifier(15), features, activity, cv=PredefinedSplit(fold))
        file = f"new_{key}s.csv"
        table.assign(fold=fold, guess=guess).to_csv(file, index=False)
        files.append(file)
    print(groupaudit.score(files, key="user", prediction="guess"))
