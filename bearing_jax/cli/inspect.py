from pathlib import Path

from bearing_jax.cli import console, options
from bearing_jax.cli.descriptions import describe_inspection, inspection_fields


def inspect(
    files: options.Files,
    plot: options.Plot = None,
    fs: options.Fs = None,
    channel: options.Channel = None,
    json: options.Json = False,
) -> None:
    """Show what was read from recordings, where each fact came from, and their levels."""
    import bearing_jax as bj
    from bearing_jax.io.reading import expand
    from bearing_jax.io.writing import PLOT_FORMATS, check_outputs, output_paths
    from bearing_jax.outcomes import attempt

    files = expand(files)
    plots = output_paths(files, plot, PLOT_FORMATS, mark="") if plot else {}
    check_outputs(plots.values(), files)

    def work(file: Path) -> console.Result:
        result = bj.inspect(bj.read(file, fs=fs, channel=channel))
        if plot:
            bj.plot_recording(result.recording, plots[file])
        return console.Result(inspection_fields(result), describe_inspection(result))

    console.show_each((attempt(work, file) for file in files), json)
