import threading
import time

from intent_gate.models.queue import CallBudget, ModelQueue


def test_live_calls_go_in_order_and_before_background_work():
    queue, served, threads = ModelQueue(size=8), [], []

    def call(name):
        with queue.take(CallBudget(background=name.startswith("background"))):
            served.append(name)

    with queue.take(CallBudget()):
        for name in "background 1", "live 1", "background 2", "live 2":
            threads.append(threading.Thread(target=call, args=(name,)))
            threads[-1].start()
            while queue.waiting < len(threads):
                time.sleep(0.001)
    for thread in threads:
        thread.join()
    assert served == ["live 1", "live 2", "background 1", "background 2"]
