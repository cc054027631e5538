package dev.cvs.ssh.internal;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.hierynomus.sshj.key.KeyAlgorithm;
import com.hierynomus.sshj.key.KeyAlgorithms;
import com.hierynomus.sshj.transport.cipher.BlockCiphers;
import com.hierynomus.sshj.transport.cipher.GcmCipher;
import com.hierynomus.sshj.transport.kex.DHGroups;
import com.hierynomus.sshj.transport.kex.ExtInfoClientFactory;
import com.hierynomus.sshj.transport.mac.Macs;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.schmizz.sshj.DefaultConfig;
import net.schmizz.sshj.common.Factory;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.common.SSHRuntimeException;
import net.schmizz.sshj.signature.SignatureRSA;
import net.schmizz.sshj.transport.cipher.Cipher;
import net.schmizz.sshj.transport.kex.Curve25519SHA256;
import net.schmizz.sshj.transport.kex.DHGexSHA256;
import net.schmizz.sshj.transport.kex.ECDHNistP;
import net.schmizz.sshj.transport.kex.KeyExchange;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;

/** sshj's configuration: the JDK's fastest cipher first, and none of the broken algorithms that its defaults allow. */
final class Algorithms extends DefaultConfig {
    private static final ImmutableList<Factory.Named<KeyAlgorithm>> PLAIN_KEYS = ImmutableList.of(
            KeyAlgorithms.EdDSA25519(),
            KeyAlgorithms.ECDSASHANistp256(),
            KeyAlgorithms.ECDSASHANistp384(),
            KeyAlgorithms.ECDSASHANistp521(),
            KeyAlgorithms.RSASHA512(),
            KeyAlgorithms.RSASHA256(),
            KeyAlgorithms.SkSSHEd25519(),
            KeyAlgorithms.SkECDSANistp256());
    private static final ImmutableList<Factory.Named<KeyAlgorithm>> CERTIFICATES = ImmutableList.of(
            KeyAlgorithms.EdDSA25519CertV01(),
            KeyAlgorithms.ECDSASHANistp256CertV01(),
            KeyAlgorithms.ECDSASHANistp384CertV01(),
            KeyAlgorithms.ECDSASHANistp521CertV01(),
            // sshj knows RSA certificates only with SHA-1, which OpenSSH no longer accepts.
            new KeyAlgorithms.Factory(
                    "rsa-sha2-512-cert-v01@openssh.com", new SignatureRSA.FactoryRSASHA512(), KeyType.RSA_CERT));

    /** As in OpenSSH, a certificate is asked for first. */
    static final ImmutableList<Factory.Named<KeyAlgorithm>> KEYS =
            ImmutableList.copyOf(Iterables.concat(CERTIFICATES, PLAIN_KEYS));

    Algorithms(AlgorithmPolicy policy) {
        List<Factory.Named<KeyExchange>> exchanges =
                new ArrayList<>(policy.choose(AlgorithmPolicy.Use.KEY_EXCHANGE, getKeyExchangeFactories()));
        exchanges.add(new ExtInfoClientFactory());
        setKeyExchangeFactories(exchanges);
        setKeyAlgorithms(policy.choose(AlgorithmPolicy.Use.HOST_KEY, KEYS));
        setCipherFactories(policy.choose(AlgorithmPolicy.Use.CIPHER, getCipherFactories()));
        setMACFactories(policy.choose(AlgorithmPolicy.Use.MAC, getMACFactories()));
        // HostKeyCheck does this, knowing the host's name; sshj is only given streams.
        setVerifyHostKeyCertificates(false);
        // sshj logs every lost connection as an error with a stack trace. Here that is a result, so it needs asking
        // for.
        if (!LoggerFactory.getLogger(Algorithms.class).isDebugEnabled()) {
            setLoggerFactory(new Silence());
        }
    }

    static List<String> certificateTypes() {
        return CERTIFICATES.stream()
                .map(certificate -> certificate.create().getKeyFormat().toString())
                .toList();
    }

    @Override
    protected void initKeyExchangeFactories() {
        setKeyExchangeFactories(List.of(
                new Curve25519SHA256.Factory(),
                new Curve25519SHA256.FactoryLibSsh(),
                new ECDHNistP.Factory256(),
                new ECDHNistP.Factory384(),
                new ECDHNistP.Factory521(),
                new DHGexSHA256.Factory(),
                DHGroups.Group16SHA512(),
                DHGroups.Group14SHA256()));
    }

    @Override
    protected void initKeyAlgorithms() {
        setKeyAlgorithms(KEYS);
    }

    @Override
    protected void initCipherFactories() {
        // sshj's ChaCha20 needs BouncyCastle.
        setCipherFactories(
                List.of(new JdkGcm(128), new JdkGcm(256), BlockCiphers.AES128CTR(), BlockCiphers.AES256CTR()));
    }

    @Override
    protected void initMACFactories() {
        setMACFactories(List.of(Macs.HMACSHA2256Etm(), Macs.HMACSHA2512Etm(), Macs.HMACSHA2256(), Macs.HMACSHA2512()));
    }

    /** AES-GCM from the JVM's first provider. If the application brings BouncyCastle, sshj would pick its slow one. */
    private record JdkGcm(int bits) implements Factory.Named<Cipher> {
        private static final String TRANSFORMATION = "AES/GCM/NoPadding";
        private static final int IV_BYTES = 12;
        private static final int TAG_BYTES = 16;

        @Override
        public String getName() {
            return "aes" + bits + "-gcm@openssh.com";
        }

        @Override
        public Cipher create() {
            return new GcmCipher(IV_BYTES, TAG_BYTES, bits / 8, "AES", TRANSFORMATION) {
                @Override
                public void init(Mode mode, byte[] key, byte[] iv) {
                    try {
                        cipher = javax.crypto.Cipher.getInstance(TRANSFORMATION);
                        initCipher(cipher, mode, Arrays.copyOf(key, bits / 8), Arrays.copyOf(iv, IV_BYTES));
                    } catch (GeneralSecurityException e) {
                        throw new SSHRuntimeException(e);
                    }
                }
            };
        }
    }

    private static final class Silence implements net.schmizz.sshj.common.LoggerFactory {
        @Override
        public Logger getLogger(String name) {
            return NOPLogger.NOP_LOGGER;
        }

        @Override
        public Logger getLogger(Class<?> type) {
            return NOPLogger.NOP_LOGGER;
        }
    }
}
