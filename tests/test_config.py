import re

import pytest
import yaml

from pconflearn.errors import UserError
from pconflearn.experiments import protocol
from pconflearn.experiments.planning.blocks import block_trials, plan_blocks
from pconflearn.experiments.planning.config import check_config, read_yaml
from pconflearn.experiments.planning.cost import job_cost
from pconflearn.experiments.planning.designs import chosen_experiments, experiment_of
from pconflearn.experiments.planning.trial_jobs import TrialJobs
from tests.project import CHECKOUT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trails: 5", "unknown setting 'trails': did you mean trials?"),
        ("digits: {epoch: 5}", "unknown digits setting 'epoch': did you mean epochs?"),
        ("trials: 0", "trials must be at least 1, not 0"),
        ("trials: 2.5", "trials must be a whole number, not 2.5"),
        ("trials: true", "trials must be a whole number, not True"),
        ("trials:", "trials must be a whole number, not empty"),
        ("experiments: [cifar]", "unknown experiments value 'cifar': did you mean cifar10?"),
        ("experiments: []", "experiments is empty: give it at least one entry"),
        ("experiments: digits", "experiments must be a list, such as [a, b], not 'digits'"),
        ("name: ../other", "name must be a folder name made of"),
        ("device: gpu", "unknown device value 'gpu'"),
        ("statistics: {alpha: 5}", "statistics.alpha must be below 1, not 5"),
        ("noise: {levels: [.nan]}", "noise.levels must be a number, not 'nan'"),
        ("noise: {levels: [0.1, 1e-1]}", "noise.levels lists an entry twice"),
        ("synthetic: {setups: [E]}", "unknown synthetic setup 'E': use one of A, B, C, D"),
        ("synthetic: {methods: [autoencoder]}", "unknown synthetic method 'autoencoder'"),
        ("cifar10: {methods: [Pconf]}", "unknown cifar10 method 'Pconf': did you mean pconf?"),
        ("fashion_mnist: {negatives: [ankle boot]}", "did you mean ankle_boot?"),
        ("cifar10: {negatives: [airplane]}", "lists the positive class, airplane"),
        ("cifar10: {split: {train: 2501}}", "adds up to 5001 images, but class airplane has only"),
        ("statistics: {baseline: pcnof}", "did you mean pconf?"),
        ("cifar10h: {negatives: [airplane]}", "cifar10h has no task"),
        ("cifar10h: {methods: [autoencoder]}", "unknown cifar10h method 'autoencoder'"),
        ("tie_break: {methods: [auxiliary]}", "unknown tie_break method 'auxiliary'"),
        ("sweeps: {rounding: [1]}", "sweeps.rounding must be at least 2, not 1"),
        ("theory: {sizes: [10, 20]}", "theory.sizes is too short: give it at least 3 entries"),
        ("own_methods: {mine: {}}", "own_methods.mine has no file: add it"),
        ("own_methods: {mine: {file: absent.py}}", "absent.py (No such file or directory)"),
        ("own_methods: {pconf: {file: a.py}}", "pconf, which is a built-in name"),
        ("own_methods: {my method: {file: a.py}}", "named with letters, digits and underscores"),
        ("own_datasets: {mine: {path: a.npz}}", "own_datasets.mine has no positive: add it"),
        ("own_datasets: {mine: {path: a, positive: b, epoch: 1}}", "did you mean epochs?"),
        ("digits: {split: {train: 61}}", "adds up to 130 images, but class eight has only 129"),
    ],
)
def test_a_fault_gets_one_line_that_names_it(text, message):
    with pytest.raises(UserError, match=re.escape(message)) as caught:
        check_config(yaml.safe_load(text))
    assert "\n" not in str(caught.value)


def test_numbers_that_yaml_or_the_command_line_gives_as_text_are_numbers():
    config = check_config(
        yaml.safe_load("cifar10: {weight_decays: [1e-4], epochs: 1e2}"),
        {"digits": {"max_trials": "3"}, "download": {"mirrors_only": "true"}, "name": 2018},
    )
    assert config["cifar10"]["weight_decays"] == [0.0001]
    assert repr(config["cifar10"]["epochs"]) == "100"
    assert config["digits"]["max_trials"] == 3
    assert config["download"]["mirrors_only"] is True
    assert config["name"] == "2018"


def scale(name, *changes):
    return check_config(read_yaml(CHECKOUT / f"config/{name}.yaml"), *changes)


def test_the_paper_scale_is_the_protocol_and_the_quick_one_says_that_it_is_not():
    assert [protocol.scale_note(e) for e in chosen_experiments(scale("paper"))] == [""] * 4
    reduced = [e.name for e in chosen_experiments(scale("quick")) if protocol.is_reduced(e)]
    assert reduced == ["fashion_mnist", "cifar10"]
    assert [len(experiment_of(name, scale("quick")).tasks) for name in reduced] == [9, 9]


def test_a_changed_setting_is_told_apart_from_a_reduced_one():
    changed = experiment_of("cifar10", check_config({"cifar10": {"tie_break": "last"}}))
    assert protocol.scale_note(changed) == (
        "Changed from the protocol: tie-break last instead of loss."
    )
    noise = experiment_of("noise", check_config({"synthetic": {"epochs": 10}}))
    assert protocol.scale_note(noise) == "Reduced run: epochs 10 instead of 5000."


@pytest.mark.parametrize(
    ("trials", "begun", "blocks"),
    [
        (range(12), [], ["0-4", "5-9", "10-11"]),
        (range(12), ["0-2"], ["0-2", "3-7", "8-11"]),
        (range(2), ["0-4"], ["0-4"]),
        (range(8), ["2-3"], ["0-1", "2-3", "4-7"]),
        (range(3, 8), ["0-4"], ["0-4", "5-7"]),
        (range(10, 12), ["0-4"], ["10-11"]),
    ],
)
def test_blocks_cover_the_trials_and_reuse_those_begun(tmp_path, trials, begun, blocks):
    for block in begun:
        (tmp_path / f"trials_{block}").mkdir()
    assert plan_blocks(trials, 5, tmp_path) == blocks
    assert set(trials) <= {trial for block in blocks for trial in block_trials(block)}


def test_requests_follow_from_the_settings_and_grow_on_a_retry():
    def cost(**section):
        config = scale("paper", {"cifar10": section})
        return job_cost(TrialJobs(config, "", "").train("cifar10", "0-4", "cat", "pconf"), config)

    assert cost().minutes_to_request(1) > 9 * cost(epochs=20).minutes_to_request(1)
    assert cost().megabytes > cost(split={"train": 100}).megabytes
    assert cost().minutes_to_request(2) == 2 * cost().minutes_to_request(1)
    assert cost().megabytes_to_request(2) == 2 * cost().megabytes_to_request(1)


@pytest.mark.parametrize("name", ["cpu", "gpu"])
def test_the_conda_environments_have_the_versions_that_pip_installs(name):
    lines = (CHECKOUT / "envs/requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    environment = read_yaml(CHECKOUT / f"envs/{name}.yaml")
    conda = dict(package.split("=")[:2] for package in environment["dependencies"])
    del conda["python"]
    on_pypi = {"pytorch": "torch", "matplotlib-base": "matplotlib"}
    assert {"pytorch", "numpy"} <= set(conda)
    assert conda == {package: pins[on_pypi.get(package, package)] for package in conda}
    assert environment["channels"] == ["conda-forge"]
