import { lazily } from '../../lazily.ts';
import type { Row } from '../../row.ts';

export const STREAM_AND_EVENT_ROWS: Row[] = [
  {
    types: ['AWS::Kinesis::Stream'],
    noun: 'Kinesis stream',
    reads: ['kinesis:DescribeStreamSummary', 'kinesis:ListTagsForStream'],
    inspect: lazily(() => import('../kinesis.ts'), 'stream'),
  },
  {
    types: ['AWS::KinesisFirehose::DeliveryStream'],
    noun: 'Firehose stream',
    reads: ['firehose:DescribeDeliveryStream', 'firehose:ListTagsForDeliveryStream'],
    inspect: lazily(() => import('../firehose.ts'), 'stream'),
  },
  {
    types: ['AWS::MSK::Cluster', 'AWS::MSK::ServerlessCluster'],
    noun: 'MSK cluster',
    reads: ['kafka:DescribeClusterV2'],
    inspect: lazily(() => import('../msk.ts'), 'cluster'),
  },
  {
    types: ['AWS::Events::Archive'],
    noun: 'event archive',
    reads: ['events:DescribeArchive'],
    inspect: lazily(() => import('../eventbridge.ts'), 'archive'),
  },
  {
    types: ['AWS::CloudTrail::EventDataStore'],
    noun: 'event data store',
    reads: ['cloudtrail:GetEventDataStore', 'cloudtrail:ListTags'],
    inspect: lazily(() => import('../cloudtrail.ts'), 'eventDataStore'),
    unprotect: {
      command: (id) => [
        'cloudtrail',
        'update-event-data-store',
        '--event-data-store',
        id,
        '--no-termination-protection-enabled',
      ],
    },
  },
  {
    types: ['AWS::APS::Workspace'],
    noun: 'Prometheus workspace',
    reads: ['aps:DescribeWorkspace'],
    inspect: lazily(() => import('../prometheus.ts'), 'workspace'),
  },
  {
    types: ['AWS::MSK::Topic'],
    noun: 'Kafka topic',
    idPattern: /^arn:[^/]+:topic(\/[^/]+){3}$/,
    reads: ['kafka:DescribeClusterV2'],
    inspect: lazily(() => import('../msk.ts'), 'topic'),
  },
  {
    types: ['AWS::KinesisVideo::Stream'],
    noun: 'video stream',
    reads: ['kinesisvideo:DescribeStream', 'kinesisvideo:ListTagsForStream'],
    inspect: lazily(() => import('../kinesis-video.ts'), 'stream'),
  },
  {
    types: ['AWS::SES::MailManagerArchive'],
    noun: 'email archive',
    reads: ['ses:GetArchive', 'ses:ListTagsForResource'],
    inspect: lazily(() => import('../mail-manager.ts'), 'archive'),
  },
];
