"""The `inspect` command."""

from pathlib import Path

from bearing_jax.cli import each_file, options
from bearing_jax.reports.json_fields import inspection_fields
from bearing_jax.reports.text import describe_inspection


def inspect(
    files: options.Files,
    plot: options.Plot = None,
    fs: options.Fs = None,
    channel: options.Channel = None,
    json: options.Json = False,
) -> None:
    """Show what was read from recordings, where each fact came from, and their levels."""
    import bearing_jax as bj
    from bearing_jax.io.folders import expand
    from bearing_jax.io.outputs import note_written, origin_of
    from bearing_jax.runtime.outcomes import attempt

    files = expand(files)
    plots = options.plot_paths(files, plot, channel)

    def work(file: Path) -> list[each_file.Result]:
        result = bj.inspect(bj.read(file, fs=fs, channel=channel))
        if plot:
            bj.plot_recording(result.recording, plots[file])
            note_written(plots[file], "plot", origin_of(file, channel))
        return [each_file.Result(inspection_fields(result), describe_inspection(result))]

    each_file.show_each((attempt(work, file) for file in files), json)
