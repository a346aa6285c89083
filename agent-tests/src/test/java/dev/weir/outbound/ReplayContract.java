package dev.weir.outbound;

/** The contract of a client with {@code ReplayCapability}. */
interface ReplayContract
    extends AdmissionContract, RetryContract, WriteRetryContract, BackupContract {}
