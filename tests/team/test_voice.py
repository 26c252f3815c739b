"""With real Whisper and Piper. Loading them takes seconds, so one story has many steps."""

import asyncio
import logging
import re
import sys
import wave
from io import BytesIO
from types import SimpleNamespace

import av
import numpy as np
import openai
import psutil
import pytest

from tacit_ls.cli.chat import chat
from tacit_ls.cli.voice import spoken_pieces
from tacit_ls.errors import TacitError
from tacit_ls.worker.voice.audio import decode, encode
from tacit_ls.worker.voice.pauses import has_speech, stretches

RATE = 16_000
SENTENCE = "Please open the window and turn on the light in the kitchen."
OTHER = "The weather is very cold this morning."
SECONDS = np.arange(2 * RATE) / RATE
TONE = (0.3 * np.sin(2 * np.pi * 440 * SECONDS)).astype(np.float32)


def says(heard, sentence):
    """Piper never says a thing twice alike, and the smallest Whisper may miss a word."""
    found, wanted = ({*re.findall(r"\w+", each.lower())} for each in (heard, sentence))
    return len(found & wanted) >= 0.7 * len(wanted)


def wav(samples, rate=RATE):
    with wave.open(file := BytesIO(), "wb") as writing:
        writing.setparams((1, 2, rate, 0, "NONE", ""))
        writing.writeframes((samples * 32767).astype("<i2").tobytes())
    return file.getvalue()


def recorded(samples, kind, codec, **options):
    """As a browser's MediaRecorder writes it: in stereo, and with no length."""
    frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
    frame.sample_rate = RATE
    with av.open(file := BytesIO(), "w", kind, container_options=options) as container:
        stream = container.add_stream(codec, 48_000)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


class Sound:
    """Stands in for `sounddevice`."""

    PortAudioError = type("PortAudioError", (Exception,), {})

    def __init__(self, *recordings):
        self.recordings, self.played = [*recordings], []

    def query_devices(self, kind):
        if not self.recordings:
            raise self.PortAudioError("Error querying device -1")
        return {"default_samplerate": float(RATE)}

    def RawInputStream(self, callback, **_):  # noqa: N802
        callback(wav(self.recordings.pop(0))[44:], 0, None, None)
        return BytesIO()

    def play(self, samples, rate):
        self.played.append(wav(samples / 32768, rate))

    wait = stop = lambda self: None


@pytest.fixture
def talk(project, monkeypatch):
    async def talk(sound, url, key="", typing=""):
        monkeypatch.chdir(project)
        monkeypatch.setenv("TACIT_MODEL_URL", url)
        monkeypatch.setenv("TACIT_API_KEY", key)
        monkeypatch.setitem(sys.modules, "sounddevice", sound)
        lines = iter(typing.splitlines(keepends=True))
        keyboard = SimpleNamespace(isatty=lambda: False, readline=lambda: next(lines, ""))
        monkeypatch.setattr(sys, "stdin", keyboard)
        await asyncio.to_thread(chat, None, None, resume=False, voice=True)

    return talk


@pytest.mark.timeout(300)  # On a busy machine the models run several times slower.
async def test_what_is_spoken_is_heard_again_by_the_official_client_and_in_the_terminal(
    new_node, model, talk, capsys
):
    node = await new_node(whisper_model="openai/whisper-tiny")
    key = node.key()
    async with openai.AsyncOpenAI(base_url=f"{node.url}/v1", api_key=key, max_retries=0) as client:

        async def speak(text, **more):
            speech = client.audio.speech.create(model="tts-1", voice="alloy", input=text, **more)
            return (await speech).content

        def hear(audio, **more):
            return client.audio.transcriptions.create(model="whisper-1", file=audio, **more)

        mp3, other, silence = await asyncio.gather(
            speak(SENTENCE), speak(OTHER, response_format="wav"), hear(wav(TONE * 0))
        )
        assert silence.text == ""
        assert says((await hear(mp3)).text, SENTENCE)

        long = np.concatenate([decode(mp3), np.zeros(29 * RATE, np.float32), decode(other)])
        webm = recorded(long, "webm", "libopus", live="1")
        text = await hear(webm, response_format="text", language="en-US", prompt="A house.")
        assert says(text, SENTENCE), text
        assert says(text, OTHER), text
        with pytest.raises(openai.BadRequestError, match="does not know that `language`"):
            await hear(mp3, language="xx")
        with pytest.raises(openai.APIStatusError, match="too long to say"):
            await speak("7777777, " * 400)

        model.will_reply(f"{OTHER}\n\n```python\nprint('never said')\n```")
        sound = Sound(TONE * 0, decode(mp3))
        await talk(sound, node.url, key, typing="\n\n\n\n")

        shown = capsys.readouterr().err
        assert "No words were heard" in shown
        assert says(words := re.search("You said: (.*)", shown)[1], SENTENCE)
        assert words in model.prompt
        assert len(sound.played) == 1
        heard = await hear(sound.played[0], response_format="verbose_json")
        assert says(heard.text, OTHER)
        assert (heard.language, len(heard.segments)) == ("en", 1)


async def test_a_download_is_announced_with_its_size_and_a_process_that_died_is_replaced(
    node, tmp_path, monkeypatch, caplog
):
    caplog.set_level(logging.INFO, "tacit")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    client, before = node.client(), {*psutil.Process().children()}

    first = await client.post("/v1/audio/speech", json={"input": "Hello."})
    (child,) = {*psutil.Process().children()} - before
    child.suspend()
    lost = asyncio.create_task(client.post("/v1/audio/speech", json={"input": "Hello."}))
    assert (await client.get("/v1/models")).status_code == 200
    child.kill()
    assert (await lost).status_code in (200, 503)
    again = await client.post("/v1/audio/speech", json={"input": "...", "response_format": "wav"})

    assert (first.headers["content-type"], again.content[:4]) == ("audio/mpeg", b"RIFF")
    announced = [each.fields for each in caplog.records if each.msg == "voice.downloading"]
    assert announced == [{"model": "en_US-ljspeech-medium", "megabytes": 64}]


async def test_bad_requests_and_missing_models_get_errors_that_count_against_the_limit(
    new_node, tmp_path
):
    tiers = {"few": {"requests_per_minute": 3}}
    node = await new_node(whisper_model=str(tmp_path / "gone"), piper_voice="nobody", tiers=tiers)
    client = node.client(tier="few")

    async def status(route, client=client, **body):
        response = await client.post(f"/v1/audio/{route}", **body)
        return response.status_code, response.json()["error"]["code"]

    for body in ({"input": " "}, {"input": "a" * 4097}, {"input": "a", "speed": 5}, {}):
        assert await status("speech", json=body) == (400, "bad_request")
    assert await status(
        "speech", content=b'{"input": "\\ud800"}', headers={"content-type": "application/json"}
    ) == (400, "bad_request")
    assert await status("transcriptions", data={"file": "a"}) == (400, "bad_request")
    assert await status("transcriptions", files={"file": b""}) == (400, "bad_audio")
    outsider = node.client("other", scopes=["lessons"])
    assert await status("speech", outsider, json={"input": "a"}) == (403, "forbidden")
    assert await status("transcriptions", outsider, files={"file": b"a"}) == (403, "forbidden")

    assert await status("transcriptions", files={"file": b"words"}) == (400, "bad_audio")
    assert await status("transcriptions", files={"file": wav(TONE)}) == (503, "unavailable")
    assert await status("speech", json={"input": "a"}) == (503, "unavailable")
    assert await status("speech", json={"input": "a"}) == (429, "rate_limit_exceeded")


async def test_whatever_is_missing_is_named_before_the_user_talks(node, talk, monkeypatch):
    monkeypatch.setattr("tacit_ls.team.voice.find_spec", lambda _: None)
    response = await node.client().post("/v1/audio/transcriptions", files={"file": wav(TONE)})
    assert (response.status_code, response.json()["error"]["code"]) == (501, "not_installed")

    for sound, url, advice in [
        (Sound(TONE), "", "Voice needs a server"),
        (None, node.url, "pip install sounddevice"),
        (Sound(), node.url, "No microphone can be used"),
        (Sound(TONE), f"{node.url}/elsewhere", "has no voice"),
        (Sound(TONE), node.url, "pip install '.[voice]'"),
    ]:
        with pytest.raises(TacitError, match=re.escape(advice)):
            await talk(sound, url, node.key())


@pytest.mark.parametrize("kind", ["mp3", "opus", "aac", "flac", "wav"])
@pytest.mark.parametrize("speed", [0.25, 1, 4])
def test_each_format_lasts_as_long_as_its_speed_says(kind, speed):
    samples = decode(encode(TONE, RATE, kind, speed))

    assert len(samples) / RATE == pytest.approx(2 / speed, abs=0.2)


def test_bare_samples_come_at_the_rate_that_openai_uses():
    assert len(encode(TONE, RATE, "pcm", 1)) == 2 * 24_000 * 2


@pytest.mark.parametrize(
    ("kind", "codec", "options"),
    [
        ("webm", "libopus", {"live": "1"}),
        ("ogg", "libopus", {}),
        ("mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}),
    ],
)
def test_a_browsers_recording_is_read_even_without_its_end(kind, codec, options):
    recording = recorded(np.tile(TONE, 3), kind, codec, **options)

    assert len(decode(recording)) / RATE == pytest.approx(6, abs=0.1)
    assert len(decode(recording[:-500])) / RATE > 4


def test_a_playlist_is_not_followed(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.wav").write_bytes(wav(TONE))
    entries = (tmp_path / "a.wav", f"{model.url}/a.wav")
    lists = [
        f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{each}\n#EXT-X-ENDLIST\n"
        for each in entries
    ]

    for playlist in ("ffconcat version 1.0\nfile a.wav\n", *lists):
        with pytest.raises(TacitError, match="cannot be read as audio"):
            decode(playlist.encode())
    assert model.paths == []


def test_a_recording_that_is_empty_or_too_long_is_refused_however_small_its_file():
    with pytest.raises(TacitError, match="no sound"):
        decode(wav(TONE[:0]))
    with pytest.raises(TacitError, match="over 10 minutes"):
        decode(wav(TONE, rate=1))


def test_a_long_recording_is_cut_in_a_pause():
    syllables = TONE * np.abs(np.sin(2 * np.pi * 2 * SECONDS))
    talking = np.concatenate([np.tile(syllables, 12), TONE * 0, np.tile(syllables, 5)])

    first, second = stretches(talking)

    assert 24 < first.stop / RATE < 26
    assert (first.start, second.start, second.stop) == (0, first.stop, len(talking))


def test_silence_a_beep_hiss_and_clicks_are_not_taken_for_speech():
    hiss = np.random.default_rng(0).normal(0, 0.01, 2 * RATE)
    clicks = hiss * np.where(SECONDS % 1 < 0.1, 30, 1)
    beep = TONE * (SECONDS > 1)

    assert not any(map(has_speech, (TONE * 0, beep, hiss, clicks, TONE[:10])))


def test_only_the_prose_of_a_reply_is_spoken():
    reply = "# Fix\n**Call** `load_user`. See [this](http://a.test) or\nhttp://b.test\n\n- One\n  ~~~\n  a = 1\n  ~~~\n\n```\ncut off"

    assert spoken_pieces(reply) == ["Fix", "Call load user.", "See this or a link", "One"]
