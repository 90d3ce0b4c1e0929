"""The main job from start to end, on simulated data."""

import os
from pathlib import Path
from typing import NamedTuple

from bearing_jax.core.progress import Progress, silent
from bearing_jax.datasets.simulation.plant import write_plant
from bearing_jax.datasets.simulation.rig import simulate_rig
from bearing_jax.datasets.simulation.simulator import simulate
from bearing_jax.denoising.denoise import Denoised
from bearing_jax.denoising.files import denoise_file
from bearing_jax.diagnosis.diagnose import diagnose
from bearing_jax.diagnosis.results import Diagnosis
from bearing_jax.io.outputs import unused_path
from bearing_jax.io.writing import write_signal
from bearing_jax.learning.answers import Prediction
from bearing_jax.learning.model_file import load_model, save_model
from bearing_jax.learning.predict import predict
from bearing_jax.learning.train import Trained, train
from bearing_jax.monitoring.plant.results import Route
from bearing_jax.monitoring.plant.route import route
from bearing_jax.reports.denoising_plots import plot_denoised
from bearing_jax.reports.html import write_report
from bearing_jax.signal.levels import snr_db


class Demo(NamedTuple):
    """What `run_demo` made and found.

    Attributes:
        fault: The fault that was simulated.
        recording: The file that holds the simulated recording.
        denoised: That recording after denoising.
        snr_before_db: Its signal-to-noise ratio as simulated.
        snr_after_db: The same after denoising.
        trained: The model, trained on other bearings of the simulated rig, with its scores.
        prediction: The model's answer for the recording.
        diagnosis: Its diagnosis, made without a model.
        report: The HTML report of that diagnosis.
        route: The state of a simulated plant's machines.
        route_report: The HTML report of that plant.
    """

    fault: str
    recording: Path
    denoised: Denoised
    snr_before_db: float
    snr_after_db: float
    trained: Trained
    prediction: Prediction
    diagnosis: Diagnosis
    report: Path
    route: Route
    route_report: Path


def run_demo(folder: str | os.PathLike, *, seed: int = 0, progress: Progress = silent) -> Demo:
    """Denoise, class and diagnose a simulated recording, and then report on a simulated plant.

    Args:
        folder: Where the recordings, plot, model and reports go. Files already there are kept.
        seed: Draws the simulation and the training.
        progress: Called with the stage, how much of it is done, and its total.

    Returns:
        The result of each step.
    """
    recording, cleaned, plot, model, report = (
        unused_path(Path(folder, name))
        for name in ("recording.mat", "denoised.mat", "denoised.png", "model.npz", "report.html")
    )
    fault = "inner"
    made = simulate(fault, seed=seed)
    write_signal(recording, made.signal, fs=made.fs, rpm=made.rpm)
    denoised = denoise_file(recording, cleaned, seed=seed)
    plot_denoised(made.signal, denoised, plot, fs=made.fs, title=f"Simulated {fault}-race fault")
    trained = train(simulate_rig(seed=seed), seed=seed, progress=progress)
    save_model(trained.model, model)
    prediction = predict(load_model(model), recording)
    diagnosis = diagnose(recording, bearing="6205")
    write_report(report, diagnosis)
    table = write_plant(unused_path(Path(folder, "plant")), seed=seed, progress=progress)
    plant = route(table, progress=progress)
    route_report = unused_path(Path(folder, "plant.html"))
    write_report(route_report, plant)
    return Demo(
        fault=fault,
        recording=recording,
        denoised=denoised,
        snr_before_db=float(snr_db(made.clean, made.signal)),
        snr_after_db=float(snr_db(made.clean, denoised.signal)),
        trained=trained,
        prediction=prediction,
        diagnosis=diagnosis,
        report=report,
        route=plant,
        route_report=route_report,
    )
