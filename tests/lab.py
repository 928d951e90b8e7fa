"""A workspace, driven as a user drives it."""

import re
import sys

import mlflow
import yaml
from helpers import run

import fumehood

DVC = [sys.executable, "-m", "dvc"]


class Lab:
    def __init__(self, folder):
        self.folder = folder
        run("init", folder, "--profile", "smoke")
        self.params = yaml.safe_load((folder / "params.yaml").read_text())

    def set(self, **values):
        self.params |= values
        (self.folder / "params.yaml").write_text(yaml.safe_dump(self.params, sort_keys=False))

    def dvc(self, *arguments, **options):
        return run(*arguments, cwd=self.folder, command=DVC, **options).stdout

    def repro(self, *targets, **options):
        return re.findall(r"Running stage '(.*)'", self.dvc("repro", *targets, **options))

    def runs(self):
        client = mlflow.MlflowClient(f"sqlite:///{self.folder / 'mlruns' / 'mlflow.db'}")
        return client.search_runs([client.get_experiment_by_name("fumehood").experiment_id])

    @property
    def results(self):
        return fumehood.load(self.folder / "data" / "results")
