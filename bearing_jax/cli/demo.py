"""The `demo` command."""

from pathlib import Path
from typing import Annotated

import typer

from bearing_jax.cli import options
from bearing_jax.cli.progress import shown_progress
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.reports.diagnosis_text import describe_diagnosis
from bearing_jax.reports.score_text import describe_evaluation
from bearing_jax.reports.text import describe_modes, describe_prediction


def demo(
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The folder to write to. [default: ./bearing-jax-demo, if unused]",
        ),
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Denoise, train, predict, diagnose and run a plant's route, on simulated data."""
    import bearing_jax as bj
    from bearing_jax.io.outputs import unused_path
    from bearing_jax.reports.route_text import describe_route

    keep_compiled_code()
    output = output or unused_path(Path("bearing-jax-demo"))
    with shown_progress() as progress:
        shown = bj.run_demo(output, seed=seed, progress=progress)
    print(f"1. Denoised a simulated {shown.fault}-race fault, {shown.recording}")
    print(describe_modes(shown.denoised, shown.trained.model.fs))
    print(f"SNR: {shown.snr_before_db:.1f} dB before, {shown.snr_after_db:.1f} dB after")
    print("\n2. Trained a GAT on other bearings of that rig")
    assert shown.trained.test
    print(describe_evaluation(shown.trained.test))
    print(f"\n3. Classed the recording\n{describe_prediction(shown.recording, shown.prediction)}")
    print(f"\n4. Diagnosed it without labels\n{describe_diagnosis(shown.diagnosis)}")
    print(f"\n5. Ran the route of a simulated plant\n{describe_route(shown.route)}")
    print(f"\nThe recordings, the plot, the model and the diagnosis's report are in {output}.")
    print(f"Open the plant's report, {shown.route_report}")
