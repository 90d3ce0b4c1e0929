"""The `inspect` command."""

from pathlib import Path

from bearing_jax.cli import each_file, options, reading
from bearing_jax.reports.json_fields import inspection_fields
from bearing_jax.reports.text import describe_inspection


def inspect(
    files: options.Files,
    plot: options.Plot = None,
    fs: options.Fs = None,
    channel: options.Channel = None,
    json: options.Json = False,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = None,
    columns: reading.Columns = None,
    time_column: reading.TimeColumn = None,
) -> None:
    """Show what was read from recordings, where each fact came from, and their levels."""
    import bearing_jax as bj
    from bearing_jax.io.folders import expand
    from bearing_jax.io.outputs import check_outputs, note_written, origin_of
    from bearing_jax.runtime.outcomes import attempt

    layout = bj.ReadingOptions(
        encoding=encoding, skip_rows=skip_rows, columns=columns, time_column=time_column
    )
    files = expand(files)
    plots = options.plot_paths(files, plot, channel)

    def work(file: Path) -> list[each_file.Result]:
        recordings = bj.read_all(file, fs=fs, channel=channel, reading=layout)
        found = list(map(bj.inspect, recordings))
        for number, recording in enumerate(recordings if plot else [], start=1):
            path = (
                plots[file].with_stem(f"{plots[file].stem}_{number}") if found[1:] else plots[file]
            )
            check_outputs([path], [file], "plot")
            bj.plot_recording(recording, path)
            note_written(path, "plot", origin_of(file, channel))
        return [each_file.Result(inspection_fields(one), describe_inspection(one)) for one in found]

    each_file.show_each((attempt(work, file) for file in files), json)
