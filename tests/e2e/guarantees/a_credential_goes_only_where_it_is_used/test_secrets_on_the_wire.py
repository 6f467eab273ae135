"""All that passes between a driver and its executors, as a relay on loopback records it."""

import base64
import contextlib
import socket
import threading
import uuid

import pytest

from support.running_job import RunningJob
from support.scripts import script
from support.tools import free_port

BOUND, ANNOUNCED = "127.0.0.1", "127.0.0.2"


class Relay:
    """The driver listens on one loopback address and announces another, where this passes its two ports on."""

    def __init__(self):
        self._streams = []
        self._listeners = [socket.create_server((ANNOUNCED, free_port())) for _ in range(2)]
        rpc, blocks = (str(listener.getsockname()[1]) for listener in self._listeners)
        self.settings = {
            "spark.driver.bindAddress": BOUND,
            "spark.driver.host": ANNOUNCED,
            "spark.driver.port": rpc,
            "spark.driver.blockManager.port": blocks,
            "spark.broadcast.compress": "false",  # tasks travel as broadcasts
        }
        for listener in self._listeners:
            threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for listener in self._listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()

    def saw(self, text):
        forms = [text.encode(), base64.b64encode(text.encode())[:-4], "".join(f"%{ord(c):02X}" for c in text).encode()]
        return any(form in stream for form in forms for stream in self._streams)

    def _accept(self, listener):
        with contextlib.suppress(OSError):
            while True:
                near = listener.accept()[0]
                far = socket.create_connection((BOUND, listener.getsockname()[1]))
                for ends in [(near, far), (far, near)]:
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, target):
        self._streams.append(stream := bytearray())
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                stream += data
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


@pytest.fixture
def secret(project):
    project.variables["GIVEN"] = uuid.uuid4().hex
    tables = '[secrets]\nTOKEN = { env = "GIVEN" }\n[env]\nPLAIN = "no-secret-at-all"\nURL = "db://${TOKEN}"\n'
    project.manifest(tables + script("show", 'echo "$TOKEN"'))
    return project.variables["GIVEN"]


def ask_plugin(executor, question):
    """An expression that sends the plugin on the driver an executor's message."""
    return f"""(lambda spark, words: (
        [words.__setitem__(*word) for word in enumerate({[executor, "localhost", "ask", question]})],
        spark.util.RpcUtils.makeDriverRef(
            "org.apache.spark.internal.plugin.PluginEndpoint", sc._jsc.sc().conf(), sc._jsc.sc().env().rpcEnv()
        ).askSync(
            spark.internal.plugin.PluginMessage("fatwood.Plugin", words), sc._jvm.scala.reflect.ClassTag.Object()
        ).decode(errors="replace"),
    )[1])(sc._jvm.org.apache.spark, sc._gateway.new_array(sc._jvm.java.lang.String, 4))"""


@pytest.mark.parametrize("route", ["submit", "attach"])
def test_executors_have_the_secret_and_the_traffic_does_not(project, cluster, secret, route):
    with Relay() as relay, RunningJob(project, cluster, route, relay.settings, room=0) as job:
        # Backwards, or the job's own result would hold it.
        assert job.value("on_each(2, lambda: os.environ['TOKEN'][::-1])") == [secret[::-1]] * 2
        if route == "attach":
            assert job.value("fatwood.doctor(spark).data['findings']") == []
            assert job.value("on_each(2, lambda: 'FATWOOD_SECRETS_0' in os.environ)") == [False] * 2
        assert relay.saw("no-secret-at-all") and relay.saw(secret[::-1])
        assert not relay.saw(secret)
        if route == "submit":
            assert "no-secret-at-all" in job.value(ask_plugin("0", "environment"))
            assert "knows no executor 99" in job.value(ask_plugin("99", "environment"))
            assert "another process has asked" in job.value(ask_plugin("0", "secret TOKEN another-key"))


@pytest.mark.heavy
def test_the_doctors_traffic_holds_no_secret(project, cluster, secret):
    with Relay() as relay:
        settings = [f"--conf={key}={value}" for key, value in relay.settings.items()]
        assert len(project.json("doctor", *cluster.options(), *settings)["nodes"]) == 3
        assert relay.saw("no-secret-at-all") and not relay.saw(secret)
