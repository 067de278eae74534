"""A campaign's figures and report."""

from fewruns.client.handle import CampaignHandle


class Reports(CampaignHandle):
    pass
