"""What fatwood needs to know of a running session, and may do to it."""

from __future__ import annotations

import functools
import os
import shutil
import weakref
from typing import TYPE_CHECKING, Any, Callable

from ._program import FatwoodError, ManifestPath

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


class LiveSession:
    _known: weakref.WeakKeyDictionary[Any, LiveSession] = weakref.WeakKeyDictionary()

    def __init__(self, context: Any) -> None:
        self._context: Any = weakref.proxy(context)
        self._attached = ""
        self._secrets_address = ""
        self.manifest: str | None = None
        self.profile: str | None = None

    @classmethod
    def of(cls, spark: SparkSession) -> LiveSession:
        if type(spark).__module__.startswith("pyspark.sql.connect"):
            raise FatwoodError(
                "a Spark Connect client cannot reach the server's executors; start the server with `fatwood submit`"
            )
        context: Any = getattr(spark, "sparkContext", None)
        if context is None:
            raise TypeError(f"expected a SparkSession, not {type(spark).__name__}")
        if context._jsc is None:
            raise FatwoodError("the session has been stopped; start one with fatwood.session()")
        return cls._known.setdefault(context, cls(context))

    def remember(self, manifest: ManifestPath | None, profile: str | None) -> None:
        self.manifest = None if manifest is None else os.path.abspath(manifest)
        self.profile = profile

    def facts(self) -> dict[str, object]:
        context = self._context
        scala = context._jsc.sc()
        return {
            "settings": dict(context.getConf().getAll()),
            "is_local": scala.isLocal(),
            "shipped": (scala.listFiles().mkString("\n") + "\n" + scala.listJars().mkString("\n")).splitlines(),
            "files_folder": context._jvm.org.apache.spark.SparkFiles.getRootDirectory(),
            "workers": {
                "python": context.pythonExec,
                "variables": dict(context.environment),
                "secrets_address": self._secrets_address,
            },
            "attached": self._attached,
        }

    def actions(self) -> dict[str, Callable[..., object]]:
        return {
            "add_files": self.add_files,
            "add_jar": self.add_jar,
            "ask_driver": self.ask_driver,
            "ask_executors": self.ask_executors,
            "open_attachment": self.open_attachment,
            "switch_workers": self.switch_workers,
        }

    def add_files(self, urls: list[str]) -> None:
        for url in urls:
            self._context.addFile(url)

    def add_jar(self, url: str) -> None:
        self._context._jsc.addJar(url)

    def ask_driver(self, jar: str, order: str) -> str:
        return str(_inspection(self._context._gateway, jar).askDriver(order))

    def ask_executors(self, jar: str, order: str, secrets_address: str, seconds: int) -> list[str]:
        inspection = _inspection(self._context._gateway, jar)
        return list(inspection.askExecutors(self._context._jsc, order, secrets_address, seconds))

    def open_attachment(self, jar: str, secrets: str) -> str:
        return str(_inspection(self._context._gateway, jar).attach(self._context._jsc, secrets))

    def switch_workers(
        self, python: str, variables: dict[str, str], secrets_address: str, description: str, late: dict[str, str]
    ) -> None:
        """`late` says how an executor that has yet to be set up does that. It is empty in local mode."""
        carrier = {}
        if late:
            inspection = _inspection(self._context._gateway, late["jar"])
            carrier = inspection.workerVariables(late["attachment"], bool(secrets_address), late["order"])
        carrier.update(variables)
        self._context.pythonExec = python
        self._context.environment = carrier
        self._secrets_address = secrets_address
        self._attached = description


@functools.lru_cache(maxsize=1)
def _inspection(gateway: Any, jar: str) -> Any:
    """addJar does not reach the driver's own class path. Py4J knows classes by name, so this one is loaded once."""
    java = gateway.jvm.java
    # A copy lasts as long as the JVM, whatever becomes of the cache, and has a path that any locale can spell.
    copy = java.io.File.createTempFile("fatwood-", ".jar")
    copy.deleteOnExit()
    shutil.copyfile(jar, copy.getPath())
    urls = gateway.new_array(java.net.URL, 1)
    urls[0] = copy.toURI().toURL()
    loader = java.net.URLClassLoader(urls, java.lang.Thread.currentThread().getContextClassLoader())
    return loader.loadClass("fatwood.inspect.SessionInspection").newInstance()
