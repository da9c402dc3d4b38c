"""Measures `earmark watch`, and prints the figures of docs/figures.md.

    python tools/live_figures.py delay SET icecast|hls STREAMS SECONDS LANGUAGE [FLAG...]
    python tools/live_figures.py hits SET WINDOW > hits.jsonl
    python tools/live_figures.py soak CLIP TERM HOURS

`delay` plays the recordings of SET at true speed, through a real server on loopback, and times each alert from the
end of its word. `hits` gives the hits of SET with windows of WINDOW, for `earmark eval`. `soak` pipes in HOURS of
MPEG-TS, in which CLIP airs every 20 minutes amid noise, and follows the process as it goes. It needs Linux.

`earmark`, `ffmpeg` and `icecast2` must be on the PATH.
"""

import base64
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from statistics import median

BYTES_A_SECOND, PERIOD = 8000, 1200
ICECAST = """<icecast><limits><sources>99</sources><clients>200</clients></limits>
<authentication><source-password>local</source-password></authentication>
<listen-socket><port>{port}</port><bind-address>127.0.0.1</bind-address></listen-socket>
<paths><logdir>/tmp</logdir><webroot>/tmp</webroot><adminroot>/tmp</adminroot></paths>
<logging><accesslog>-</accesslog><errorlog>-</errorlog></logging>
<security><changeowner><user>nobody</user><group>nogroup</group></changeowner></security></icecast>"""


def start(stack: ExitStack, *command: object, is_quiet: bool = True) -> "subprocess.Popen[str]":
    log = subprocess.DEVNULL if is_quiet else None
    process = stack.enter_context(
        subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=log, text=True)
    )
    stack.callback(process.terminate)
    return process


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def broadcast(port: int, number: int, audio: bytes, began: float) -> None:
    """Is Icecast's source. Each byte goes when it would air."""
    with socket.create_connection(("127.0.0.1", port)) as server:
        login = base64.b64encode(b"source:local").decode()
        server.sendall(
            f"PUT /{number} HTTP/1.1\r\nAuthorization: Basic {login}\r\nContent-Type: audio/mpeg\r\n\r\n".encode()
        )
        for end in range(800, len(audio), 800):
            time.sleep(max(0, began + end / BYTES_A_SECOND - time.time()))
            server.sendall(audio[end - 800 : end])


def delay(folder: Path, server: str, streams: int, seconds: int, language: str, flags: list[str]) -> None:
    with ExitStack() as stack, socket.create_server(("127.0.0.1", 0)) as probe:
        work, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), probe.getsockname()[1]
        probe.close()
        recordings = sorted((folder / "audio").iterdir(), key=lambda path: -path.stat().st_size)[:streams]
        for number, path in enumerate(recordings):
            ffmpeg(
                "-stream_loop",
                -1,
                "-i",
                path,
                "-t",
                seconds,
                "-b:a",
                8 * BYTES_A_SECOND,
                work / f"{number}.mp3",
            )
        if server == "icecast":
            (work / "icecast.xml").write_text(ICECAST.format(port=port))
            start(stack, "icecast2", "-c", work / "icecast.xml")
        else:
            start(stack, sys.executable, "-m", "http.server", port, "-b", "127.0.0.1", "-d", work)
        time.sleep(1)
        plan, began = (
            f"[[watchlist]]\nname = 'all'\nfiles = '{(folder / 'terms.txt').resolve()}'\n",
            time.time(),
        )
        for number in range(len(recordings)):
            audio, mount = work / f"{number}.mp3", f"{number}" if server == "icecast" else f"{number}.m3u8"
            plan += f"[[station]]\nname = '{number}'\nurl = 'http://127.0.0.1:{port}/{mount}'\nlanguage = '{language}'\n"
            if server == "icecast":
                threading.Thread(
                    target=broadcast, args=(port, number, audio.read_bytes(), began), daemon=True
                ).start()
            else:
                start(
                    stack,
                    "ffmpeg",
                    "-nostdin",
                    "-re",
                    "-i",
                    audio,
                    "-c:a",
                    "aac",
                    "-hls_time",
                    4,
                    work / mount,
                )
        (work / "desk.toml").write_text(plan)
        time.sleep(1 if server == "icecast" else 5)
        command = [
            "earmark",
            "watch",
            work / "desk.toml",
            "--archive",
            work / "archive",
            "--format",
            "jsonl",
            *flags,
        ]
        watch, delays, errors = start(stack, *command, is_quiet=False), [], []
        threading.Timer(began + seconds - time.time(), watch.terminate).start()
        for line in watch.stdout or []:
            if (alert := json.loads(line))["kind"] == "hit":
                aired = datetime.fromisoformat(alert["time"]).timestamp()
                delays.append(time.time() - aired - (alert["end"] - alert["start"]))
                errors.append(aired - alert["start"] - began)
    delays.sort()
    print(
        f"{len(delays)} alerts: median {median(delays):.1f} s, 95% within {delays[len(delays) * 95 // 100]:.1f} s,",
        end=" ",
    )
    print(f"the latest {delays[-1]:.1f} s; the time of day is {median(errors):.1f} s after the sender's")


def hits(folder: Path, window: str) -> None:
    for path in sorted((folder / "audio").iterdir()):
        command = [
            "earmark",
            "watch",
            path,
            "-f",
            folder / "terms.txt",
            "--window",
            window,
            "--format",
            "jsonl",
        ]
        subprocess.run(list(map(str, command)), check=False)


def soak(clip: Path, term: str, hours: int) -> None:
    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        noise = f"anoisesrc=d={PERIOD}:c=pink:r=16000:a=0.05"
        mix = "[1]aresample=16000[clip];[0][clip]amix=duration=first:normalize=0"
        ffmpeg(
            "-f", "lavfi", "-i", noise, "-i", clip, "-filter_complex", mix, "-b:a", "32k", work / "period.ts"
        )
        # Joined end to end, a period lasts for a whole number of frames.
        period = -(-PERIOD * 16000 // 1152) * 1152 / 16000
        ffmpeg("-i", work / "period.ts", "-c", "copy", work / "period.mp2")
        (work / "all.mp2").write_bytes((work / "period.mp2").read_bytes() * (hours * 3600 // PERIOD))
        feed = start(stack, "ffmpeg", "-nostdin", "-i", work / "all.mp2", "-c", "copy", "-f", "mpegts", "-")
        command = [
            "earmark",
            "watch",
            "-",
            "-k",
            term,
            "--record",
            "--archive",
            str(work / "archive"),
            "--format",
            "jsonl",
        ]
        watch, began = (
            subprocess.Popen(command, stdin=feed.stdout, stdout=subprocess.PIPE, text=True),
            time.time(),
        )
        first, process, count = None, Path(f"/proc/{watch.pid}"), 0
        print(
            "| Hours | Memory, MB | Open files | Threads | Children | Error in time, s |\n" + "|---" * 6 + "|"
        )
        for count, line in enumerate(watch.stdout or [], 1):
            aired = datetime.fromisoformat(json.loads(line)["time"]).timestamp()
            first = first or aired
            if (count - 1) % 18 == 0 or count == hours * 3600 // PERIOD:
                memory = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20
                tasks, files = list((process / "task").iterdir()), len(list((process / "fd").iterdir()))
                children = sum(len((task / "children").read_text().split()) for task in tasks)
                error = aired - first - (count - 1) * period
                print(
                    f"| {(aired - first) / 3600:.0f} | {memory} | {files} | {len(tasks)} | {children} | {error:.2f} |",
                    flush=True,
                )
        print(f"{count} hits, exit code {watch.wait()}, in {time.time() - began:.0f} s")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["delay", set_folder, "icecast" | "hls" as kind, stream_count, length, code, *rest]:
            delay(Path(set_folder), kind, int(stream_count), int(length), code, rest)
        case ["hits", set_folder, longest]:
            hits(Path(set_folder), longest)
        case ["soak", recording, keyword, length]:
            soak(Path(recording), keyword, int(length))
        case _:
            raise SystemExit(__doc__)
