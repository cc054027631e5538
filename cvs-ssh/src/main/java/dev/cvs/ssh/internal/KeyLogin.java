package dev.cvs.ssh.internal;

import com.hierynomus.sshj.key.KeyAlgorithm;
import java.io.IOException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.util.List;
import java.util.Optional;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.Factory;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.common.Message;
import net.schmizz.sshj.common.SSHPacket;
import net.schmizz.sshj.signature.Signature;
import net.schmizz.sshj.transport.TransportException;
import net.schmizz.sshj.userauth.UserAuthException;
import net.schmizz.sshj.userauth.method.AbstractAuthMethod;
import net.schmizz.sshj.userauth.method.AuthMethod;

/** Offers one key or certificate, once. sshj's own methods offer an RSA key twice, and a server allows only a few tries. */
final class KeyLogin extends AbstractAuthMethod {
    /** Makes a whole signature, with the name of its algorithm. */
    interface Signer {
        byte[] sign(KeyAlgorithm algorithm, byte[] data) throws IOException;
    }

    private final PublicKey key;
    private final List<KeyAlgorithm> algorithms;
    private final Signer signer;

    private KeyLogin(PublicKey key, List<KeyAlgorithm> algorithms, Signer signer) {
        super(LoginMeans.KEYS);
        this.key = key;
        this.algorithms = algorithms;
        this.signer = signer;
    }

    /** Absent if the policy does not allow the key. */
    static Optional<AuthMethod> of(PublicKey key, AlgorithmPolicy policy, Signer signer) {
        List<KeyAlgorithm> algorithms = Algorithms.KEYS.stream()
                .filter(one -> policy.allows(AlgorithmPolicy.Use.USER_KEY, one.getName()) && policy.isLongEnough(key))
                .map(Factory::create)
                .filter(one -> one.getKeyFormat() == KeyType.fromKey(key))
                .toList();
        return algorithms.isEmpty() ? Optional.empty() : Optional.of(new KeyLogin(key, algorithms, signer));
    }

    static Signer signerOf(PrivateKey key) {
        return (algorithm, data) -> {
            Signature signature = algorithm.newSignature();
            signature.initSign(key);
            signature.update(data);
            return new Buffer.PlainBuffer()
                    .putString(signature.getSignatureName())
                    .putBytes(signature.encode(signature.sign()))
                    .getCompactData();
        };
    }

    @Override
    public void handle(Message message, SSHPacket packet) throws UserAuthException, TransportException {
        if (message != Message.USERAUTH_60) {
            super.handle(message, packet);
            return;
        }
        SSHPacket request = request(true);
        byte[] data = new Buffer.PlainBuffer()
                .putString(params.getTransport().getSessionID())
                .putBuffer(request)
                .getCompactData();
        try {
            request.putString(signer.sign(algorithm(), data));
        } catch (IOException e) {
            throw new UserAuthException(e);
        }
        params.getTransport().write(request);
    }

    @Override
    protected SSHPacket buildReq() throws UserAuthException {
        return request(false);
    }

    private SSHPacket request(boolean signed) throws UserAuthException {
        return super.buildReq()
                .putBoolean(signed)
                .putString(algorithm().getKeyAlgorithm())
                .putString(new Buffer.PlainBuffer().putPublicKey(key).getCompactData());
    }

    private KeyAlgorithm algorithm() {
        List<String> theirs = params.getTransport().getServerSignatureAlgorithms();
        return algorithms.stream()
                .filter(one -> theirs.contains(one.getKeyAlgorithm()))
                .findFirst()
                .orElse(algorithms.get(0));
    }
}
