from pathlib import Path

from bearing_jax.cli import console, options
from bearing_jax.cli.descriptions import describe_prediction
from bearing_jax.cli.runtime import keep_compiled_code


def predict(
    model: options.ModelFile,
    files: options.Files,
    fs: options.Fs = None,
    channel: options.Channel = None,
    model_code: options.ModelCode = None,
    json: options.Json = False,
) -> None:
    """Class recordings with a trained model."""
    import bearing_jax as bj
    from bearing_jax.io.reading import expand

    keep_compiled_code()
    loaded = bj.load_model(model, module=model_code)

    def work(file: Path) -> None:
        recording = bj.read(file, fs=fs, channel=channel).prefer(loaded.channel)
        console.announce(recording)
        result = bj.predict(loaded, recording)
        fields = {"file": str(file), "channel": recording.channel.name, **result._asdict()}
        console.show(fields, describe_prediction(file, result), json)

    console.for_each(expand(files), work)
