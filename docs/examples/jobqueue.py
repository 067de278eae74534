"""The campaign of filter.toml on a batch system. From this folder: python jobqueue.py slurm ib0

The arguments are slurm or pbs, and the interface of the cluster's internal network.
The campaign must exist, and FEWRUNS_URL must be an address that the compute nodes can reach.
"""

import sys

from dask_jobqueue import PBSCluster, SLURMCluster

from fewruns import Client
from fewruns.workers import Command, Directories

campaign = Client().campaign("filter")
simulator = Command(["ngspice", "-b", "filter.cir"], directories=Directories(templates=["filter.cir"]))

cluster_for = {"slurm": SLURMCluster, "pbs": PBSCluster}[sys.argv[1]]
with cluster_for(
    cores=2,  # Runs at a time in each batch job.
    processes=1,
    memory="4GB",
    walltime="04:00:00",
    interface=sys.argv[2],
    # Otherwise, anyone on that network can run code as you. The keys go in a folder that the nodes share.
    security=True,
    shared_temp_directory=".",
    worker_extra_args=["--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
) as cluster:
    cluster.scale(jobs=4)
    campaign.run(simulator, executor=cluster)
print(campaign.indices())
