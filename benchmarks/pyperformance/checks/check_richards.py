"""Prints the scheduler's counters after each run, and the final state of its tasks."""

import run_benchmark as richards

area = richards.taskWorkArea
for _ in range(5):
    print(richards.Richards().run(1), area.holdCount, area.qpktCount)
task = area.taskList
while task is not None:
    print(task.ident, task.priority, task.packet_pending, task.task_waiting, task.task_holding)
    task = task.link
